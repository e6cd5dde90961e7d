allowed_imports: [numpy, pandas, matplotlib, scipy] # add sklearn to allow it
leaderboard: {accuracy: desc} # the metric that the judge gives to credit()
questions: # id: points
  fit_and_predict: {points: 10, public_share: 0, call_seconds: 10}
  approach: 2
