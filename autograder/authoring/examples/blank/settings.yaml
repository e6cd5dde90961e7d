questions: # id: points
  rmse: 8
  outliers: 2
