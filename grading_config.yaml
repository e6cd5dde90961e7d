# The course's settings. docs/configuration.md lists every key.
# Keep this file and solutions/ away from students.
version: 1

# Hidden checks draw their inputs from this secret. Changing it draws new ones.
# `autograder init` gives each new course its own.
seed: da2d6081f80e90a4cf9af480262c3efd

# For `pull` and `push`. The token goes in the environment variable CANVAS_TOKEN.
# canvas: {url: https://canvas.example.edu, course: 101, assignments: {svm: 7001}}

# For `mail`. The password goes in the environment variable SMTP_PASSWORD.
# mail: {host: smtp.example.edu, sender: staff@example.edu, username: staff}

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

  density:
    allowed_imports: [numpy, pandas, matplotlib, scipy]
    questions:
      marginal: 8
      condition: 10
      bayes_rule: 8
      independence_gap: 8
      conditional_gap: 10
      load_records: {points: 8, call_seconds: 10} # its first call may import pandas
      joint_density: 20
      held_out_log_likelihood: 10
      floor_or_smoothing: 5
      coverage: 8
      escaping_the_curse: 5

  svm_labs:
    questions:
      geometric_margin: 4
      slack: 4
      margin_loss: 6
      shrink: 6
      fit_penalised: 7
      scale_like: 3
      two_kinds_of_zero: 5
      count_support: 3
      intercept_bounds: 9
      improve_pair: 11
      smo: {points: 14, call_seconds: 30} # the linear lab takes some 1,300 steps
      one_vs_one: 9
      assign_folds: 4
      cross_validate: 6
      tune: 4
      reading_the_table: 5

  regression:
    allowed_imports: [numpy, pandas, matplotlib] # SciPy would do the distances and the spline
    questions:
      split_rows: 7
      rmse: 4
      distance_matrix: 5
      knn_regress: 9
      least_squares: 9
      gaussian_kernel: 3
      box_kernel: 3
      cubic_spline_kernel: 5
      kernel_regress: 10
      knn_weights: 5
      least_squares_weights: 7
      beyond_the_data: 5
      spline_curvatures: 8
      spline_interpolate: 6
      choose_setting: 9
      three_sets: 5

  classifiers:
    allowed_imports: [numpy, pandas, matplotlib] # SciPy has expit, logit, softmax and minimize
    questions:
      nearest_neighbours: 7
      knn_classify: 8
      units: 5
      log_priors: 3
      category_table: 7
      categorical_log_joint: 7
      class_posteriors: 6
      bayes_predict: 3
      merge_features: 5
      naive_or_full: 5
      fit_gaussians: 6
      gaussian_log_joint: 8
      sigmoid: 4
      log_odds: 3
      logistic_objective: 7
      logistic_gradient: 7
      fit_logistic: {points: 9, call_seconds: 5}

  ensembles:
    allowed_imports: [numpy, pandas, matplotlib] # not scipy, whose stats.entropy is question 2
    questions:
      gini: 4
      entropy: 4
      information_gain: 6
      best_split: 12
      decision_tree: 12
      predict_tree: 6
      bootstrap: 4
      random_split: 6
      random_forest: 10
      feature_importance: 7
      why_forests_work: 5
      absolute_loss: 4
      log_loss: 5
      gradient_boosting: 10
      when_boosting_fails: 5
