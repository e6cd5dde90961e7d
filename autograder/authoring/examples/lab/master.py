# %% [markdown]
# # What makes a car economical?
#
# You will summarise a table of cars with pandas, plot it, and fit a linear model of fuel economy
# with scikit-learn. `data/README.md` explains the columns.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

cars = pd.read_csv("data/cars.csv")
cars.head()

# %% [markdown]
# ## 1. Tables
#
# Set `by_maker` to a Series that gives the mean `mpg` for each `maker`. The makers are its index,
# in any order.

# %%
by_maker = cars.groupby("maker")["mpg"].mean()  # SOLUTION

# %% [markdown]
# Write two functions that work on any table with the columns of `cars`.


# %%
def economical(table, least_mpg):
    """Return the `name` and `mpg` of the cars that reach `least_mpg` or more, in any order."""
    # BEGIN SOLUTION
    return table.loc[table["mpg"] >= least_mpg, ["name", "mpg"]]
    # END SOLUTION


# %%
def cylinder_table(table):
    """Return the mean mpg, with a row for each number of cylinders and a column for each maker.

    The rows are in increasing order. A cell is NaN where the maker has no such car.
    """
    # BEGIN SOLUTION
    return table.pivot_table(index="cylinders", columns="maker", values="mpg", aggfunc="mean")
    # END SOLUTION


# %% tags=["explore"]
cylinder_table(cars)

# %% [markdown]
# ## 2. Plots
#
# Use matplotlib or pandas' own plotting, in any colours. Label both axes of each plot.


# %%
def plot_weight(table):
    """Draw a scatter plot with a point for each car: weight across, mpg up."""
    # BEGIN SOLUTION
    plt.scatter(table["weight"], table["mpg"])
    plt.xlabel("Weight (pounds)")
    plt.ylabel("Miles per gallon")
    # END SOLUTION


# %% tags=["explore"]
plot_weight(cars)


# %%
def plot_years(table):
    """Draw a bar for each `model_year`, whose height is the mean mpg of that year's cars."""
    # BEGIN SOLUTION
    means = table.groupby("model_year")["mpg"].mean()
    plt.bar(means.index, means)
    plt.xlabel("Model year")
    plt.ylabel("Mean miles per gallon")
    # END SOLUTION


# %% tags=["explore"]
plot_years(cars)

# %% [markdown]
# ## 3. A model
#
# Every fourth car is set aside for testing.

# %%
features = ["weight", "model_year"]
test = cars.iloc[::4]
train = cars.drop(test.index)

# %% [markdown]
# Set `model` to a `LinearRegression` that is fitted on `train` and predicts `mpg` from `features`,
# in that order.

# %%
model = LinearRegression().fit(train[features], train["mpg"])  # SOLUTION

# %% [markdown]
# Set `test_rmse` to the root mean squared error of its predictions for `test`. Do not round it.

# %%
# BEGIN SOLUTION
errors = test["mpg"] - model.predict(test[features])
test_rmse = np.sqrt(np.mean(errors**2))
# END SOLUTION

# %% [markdown]
# The coefficient of `weight` is negative. What does that say? Set `slope` to one letter.
#
# - **A.** Heavier cars are older.
# - **B.** Of two cars from the same year, the heavier is predicted to go fewer miles on a gallon.
# - **C.** Weight matters less than the year does.
# - **D.** The model underestimates the mpg of heavy cars.

# %%
slope = "B"  # SOLUTION

# %% [markdown]
# Suppose that we add twenty columns of random numbers as features, and fit again. What should we
# expect? Set `overfitting` to a list of all the letters that apply.
#
# - **A.** The error on `train` falls.
# - **B.** The error on `train` rises.
# - **C.** The error on `test` falls.
# - **D.** The error on `test` rises.

# %%
overfitting = ["A", "D"]  # SOLUTION

# %% [markdown]
# Plot the model's residuals on `train` against weight, and say in the plot's title what they
# suggest. The staff mark this one.

# %%
# Answer (residuals):
# BEGIN SOLUTION
plt.scatter(train["weight"], train["mpg"] - model.predict(train[features]))
plt.xlabel("Weight (pounds)")
plt.ylabel("Residual (miles per gallon)")
plt.title("The residuals curve, so mpg is not linear in weight")
# END SOLUTION
