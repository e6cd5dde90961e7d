# The course's settings. docs/configuration.md lists every key.
# Keep this file and solutions/ away from students.
version: 1

# Hidden checks draw their inputs from this secret. Changing it draws new ones.
# `autograder init` gives each new course its own.
seed: da2d6081f80e90a4cf9af480262c3efd

# For every assignment, unless it says otherwise below.
defaults:
  public_share: 0.25 # of each question's points, for the checks that students can run
  rtol: 1.0e-4 # a number is right within atol + rtol * |expected|
  atol: 1.0e-5
  allowed_imports: [numpy, pandas, matplotlib] # besides Python's standard library
  hidden_visibility: after_published # or after_due_date, visible, hidden
  # timezone: America/New_York # for due dates, and for downloads whose times have no zone
  late:
    grace_minutes: 0
    percent_per_day: 10 # of the score, for each day or part of one; needs a `due`
  limits:
    call_seconds: 2 # for one call of a student's function
    question_seconds: 40 # for all the checks of one question
    memory_mb: 512

assignments:
  svm:
    # due: 2030-01-15 23:59
    # attempts: 10 # on Gradescope
    allowed_imports: [numpy, pandas, matplotlib, scipy]
    questions: # points, or {points: 10, rtol: 1.0e-3, call_seconds: 5}
      hinge_loss: 8
      svm_objective: 8
      svm_subgradient: 12
      linear_svm: 12
      cost_and_street: 5
      linear_kernel: 4
      polynomial_kernel: 6
      rbf_kernel: 10
      sigmoid_kernel: 4
      kernel_decision: 10
      one_vs_rest: 16
      choosing_gamma: 5
