"""The same answers by other calls. `autograder verify` checks that they score full marks."""

import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

cars = pd.read_csv("data/cars.csv")
by_maker = cars.groupby("maker").mpg.agg("mean").sort_values()


def economical(table, least_mpg):
    kept = table.query("mpg >= @least_mpg")[["mpg", "name"]]
    return kept.sort_values("mpg").reset_index(drop=True)


def cylinder_table(table):
    return table.groupby(["cylinders", "maker"]).mpg.mean().unstack()


def plot_weight(table):
    return table.plot.scatter("weight", "mpg", color="grey")


def plot_years(table):
    table.groupby("model_year").mpg.mean().plot.bar(ylabel="mpg")


in_test = cars.index % 4 == 0
X, y = cars[["weight", "model_year"]].to_numpy(), cars.mpg.to_numpy()
model = LinearRegression()
model.fit(X[~in_test], y[~in_test])
test_rmse = mean_squared_error(y[in_test], model.predict(X[in_test])) ** 0.5
slope = "b"
overfitting = "D, A"
