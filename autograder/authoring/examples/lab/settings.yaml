allowed_imports: [numpy, pandas, matplotlib, scipy, sklearn]
questions: # id: points
  by_maker: 2
  economical: 2
  cylinder_table: 3
  plot_weight: 3
  plot_years: 3
  model: 3
  test_rmse: 2
  slope: 1
  overfitting: 1
  residuals: 3
