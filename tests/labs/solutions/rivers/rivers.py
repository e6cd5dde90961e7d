# %% [markdown]
# # River water quality
# A monitoring programme sampled 16 sites on four rivers during 2022 and 2023. Temperature is in °C,
# turbidity in NTU, and nitrate, phosphate and dissolved oxygen in mg/L.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix, mean_squared_error, recall_score, roc_curve
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

raw = pd.read_csv("data/field_log.csv")

# %% [markdown]
# ## Cleaning the field log
# How many values are missing (NaN) in each column of `raw`? Store a Series with one entry per column in `missing_counts`.

# %%
missing_counts = raw.isna().sum()  # SOLUTION

# %% [markdown]
# Some rows were typed in more than once. How many rows of `raw` are exact repeats of an earlier row?

# %%
n_duplicates = int(raw.duplicated().sum())  # SOLUTION

# %% [markdown]
# River names were typed carelessly. Write `tidy_names`, which returns a copy of the table in which the river names
# have no spaces at either end and are in title case ("Mill Brook"). Do not change the table that is passed in.


# %%
def tidy_names(table):
    # BEGIN SOLUTION
    return table.assign(river=table["river"].str.strip().str.title())
    # END SOLUTION


# %% [markdown]
# The nitrate column is text. "<0.8" means below the detection limit, and by convention we use half the limit, 0.4.
# "lost" means that there is no reading. Write `parse_nitrate`, which returns the nitrate column as a Series of floats, with NaN for lost samples.


# %%
def parse_nitrate(table):
    # BEGIN SOLUTION
    return pd.to_numeric(table["nitrate"].replace("<0.8", "0.4"), errors="coerce")
    # END SOLUTION


# %% [markdown]
# A faulty thermometer logs -999, and a pH below 0 or above 14 is a typing error. Write `drop_faulty`, which returns
# the table without such rows. Keep the rows where pH is merely missing.


# %%
def drop_faulty(table):
    # BEGIN SOLUTION
    return table[~((table["temp"] == -999) | (table["ph"] < 0) | (table["ph"] > 14))]
    # END SOLUTION


# %% [markdown]
# Write `fill_turbidity`, which returns a copy of the table with each missing turbidity replaced by the median turbidity of the same site.


# %%
def fill_turbidity(table):
    # BEGIN SOLUTION
    medians = table.groupby("site")["turbidity"].transform("median")
    return table.assign(turbidity=table["turbidity"].fillna(medians))
    # END SOLUTION


# %% [markdown]
# ## Summaries
# From here on we use the complete, cleaned records.

# %%
samples = pd.read_csv("data/samples.csv", parse_dates=["date"])
sites = pd.read_csv("data/sites.csv")

# %% [markdown]
# Make `river_summary`, with one row per river and the columns `n` (number of samples), `mean_oxygen` and `sd_oxygen` (sample standard deviation).

# %%
river_summary = samples.groupby("river")["oxygen"].agg(
    n="count", mean_oxygen="mean", sd_oxygen="std"
)  # SOLUTION

# %% [markdown]
# Compute `monthly_oxygen`, the mean oxygen in each of the 24 months of the study, in time order.

# %%
monthly_oxygen = samples.groupby(samples["date"].dt.to_period("M"))["oxygen"].mean()  # SOLUTION

# %% [markdown]
# Make `nitrate_table`: the median nitrate, with a row for each river and a column for each year.

# %%
nitrate_table = samples.assign(year=samples["date"].dt.year).pivot_table(
    index="river", columns="year", values="nitrate", aggfunc="median"
)  # SOLUTION

# %% [markdown]
# Which five sites have the lowest mean oxygen? Store the sites with their means in `worst_sites`, lowest first.

# %%
worst_sites = samples.groupby("site")["oxygen"].mean().nsmallest(5)  # SOLUTION

# %% [markdown]
# `sites` gives the land use around each site. For each land use, what fraction of the samples is polluted? Store the result in `polluted_by_land`.

# %%
polluted_by_land = (
    samples.merge(sites, on="site").groupby("land_use")["polluted"].mean()
)  # SOLUTION

# %% [markdown]
# Trout suffer when oxygen is below 7 mg/L. What percentage (0 to 100) of the samples taken in June, July or August is below this level?

# %%
summer_low = (
    100 * (samples.loc[samples["date"].dt.month.isin([6, 7, 8]), "oxygen"] < 7).mean()
)  # SOLUTION

# %% [markdown]
# Nitrate is skewed, so compute the Spearman rank correlation between nitrate and oxygen.

# %%
rank_corr = samples["nitrate"].corr(samples["oxygen"], method="spearman")  # SOLUTION

# %% [markdown]
# Call a sample "acidic" if its pH is below 6.5, "alkaline" if it is above 8.0, and "neutral" otherwise. Count the samples of each class in `ph_counts`.

# %%
ph_counts = pd.Series(
    np.select([samples["ph"] < 6.5, samples["ph"] > 8], ["acidic", "alkaline"], "neutral")
).value_counts()  # SOLUTION

# %% [markdown]
# ## Plots
# Each function gets a table like `samples`. Draw a histogram of oxygen with 15 bins, and mark the 7 mg/L threshold with a vertical line. Label the x axis.


# %%
def plot_oxygen_hist(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    ax.hist(table["oxygen"], bins=15)
    ax.axvline(7, color="red")
    ax.set_xlabel("Dissolved oxygen (mg/L)")
    return fig
    # END SOLUTION


# %% [markdown]
# Draw a scatter plot of oxygen (y) against temperature (x), with polluted and clean samples in different colours. Add a legend and label both axes.


# %%
def plot_temp_oxygen(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    for flag, label in [(0, "clean"), (1, "polluted")]:
        part = table[table["polluted"] == flag]
        ax.scatter(part["temp"], part["oxygen"], label=label)
    ax.set(xlabel="Temperature (°C)", ylabel="Dissolved oxygen (mg/L)")
    ax.legend()
    return fig
    # END SOLUTION


# %% [markdown]
# Draw a bar chart of the mean phosphate of each river, sorted from highest to lowest. Give it a title.


# %%
def plot_phosphate(table):
    # BEGIN SOLUTION
    means = table.groupby("river")["phosphate"].mean().sort_values(ascending=False)
    fig, ax = plt.subplots()
    ax.bar(means.index, means.values)
    ax.set_title("Mean phosphate by river")
    return fig
    # END SOLUTION


# %% [markdown]
# Show the seasonal cycle: plot mean oxygen against the month of the year (January to December, both years pooled), with one line per river and a legend.


# %%
def plot_seasons(table):
    # BEGIN SOLUTION
    means = table.groupby([table["date"].dt.month, "river"])["oxygen"].mean().unstack()
    ax = means.plot()
    ax.set(xlabel="Month", ylabel="Mean oxygen (mg/L)")
    return ax.figure
    # END SOLUTION


# %% [markdown]
# Compare the rivers' nitrate levels with side-by-side box plots. Use a logarithmic scale for the nitrate axis.


# %%
def plot_nitrate_box(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    sns.boxplot(data=table, x="river", y="nitrate", ax=ax)
    ax.set_yscale("log")
    return fig
    # END SOLUTION


# %%
measures = ["temp", "ph", "nitrate", "phosphate", "turbidity", "oxygen"]

# %% [markdown]
# Draw a heat map of the Pearson correlations between the six `measures`, with the variables named on both axes and a colour bar. Store the figure in `corr_fig`.

# %%
# BEGIN SOLUTION
corr_fig, corr_ax = plt.subplots()
sns.heatmap(samples[measures].corr(), cmap="coolwarm", vmin=-1, vmax=1, ax=corr_ax)
# END SOLUTION

# %% [markdown]
# Make a figure `nutrient_fig` with two scatter plots side by side: oxygen against nitrate on the left, and oxygen against phosphate on the right.

# %%
# BEGIN SOLUTION
nutrient_fig, nutrient_axes = plt.subplots(1, 2, sharey=True)
nutrient_axes[0].scatter(samples["nitrate"], samples["oxygen"])
nutrient_axes[1].scatter(samples["phosphate"], samples["oxygen"])
nutrient_axes[0].set(xlabel="Nitrate", ylabel="Oxygen")
nutrient_axes[1].set(xlabel="Phosphate")
# END SOLUTION

# %% [markdown]
# ## Predicting oxygen
# Fit every model on `train` only.

# %%
features = ["temp", "ph", "nitrate", "phosphate", "turbidity"]
train, test = train_test_split(samples, test_size=0.25, random_state=0)

# %% [markdown]
# Fit `temp_model`, a linear regression of oxygen on temperature alone, to the training set.

# %%
temp_model = LinearRegression().fit(train[["temp"]], train["oxygen"])  # SOLUTION

# %% [markdown]
# Fit `oxygen_model`, a linear regression of oxygen on all five `features`, to the training set.

# %%
oxygen_model = LinearRegression().fit(train[features], train["oxygen"])  # SOLUTION

# %% [markdown]
# What is the root mean squared error of `oxygen_model` on the test set?

# %%
test_rmse = np.sqrt(
    mean_squared_error(test["oxygen"], oxygen_model.predict(test[features]))
)  # SOLUTION

# %% [markdown]
# For the test set, plot the residuals of `oxygen_model` (observed minus predicted) against its predictions, with a horizontal line at zero. Label both axes, and store the figure in `residual_fig`.

# %%
# BEGIN SOLUTION
fitted = oxygen_model.predict(test[features])
residual_fig, residual_ax = plt.subplots()
residual_ax.scatter(fitted, test["oxygen"] - fitted)
residual_ax.axhline(0, color="black")
residual_ax.set(xlabel="Predicted oxygen", ylabel="Residual")
# END SOLUTION

# %% [markdown]
# Tune a pipeline that standardises the five features and then fits ridge regression for oxygen. Try alpha = 0.1, 1, 10 and 100, with
# 5-fold cross-validation (no shuffling), and choose by mean squared error. Store the fitted grid search in `ridge_search`.

# %%
# BEGIN SOLUTION
ridge_search = GridSearchCV(
    make_pipeline(StandardScaler(), Ridge()),
    {"ridge__alpha": [0.1, 1, 10, 100]},
    cv=5,
    scoring="neg_mean_squared_error",
).fit(train[features], train["oxygen"])
# END SOLUTION

# %% [markdown]
# ## Classifying pollution
# Fit `pollution_model` to the training set: a pipeline that standardises the five `features` and predicts `polluted` by logistic regression with C = 0.5.

# %%
pollution_model = make_pipeline(StandardScaler(), LogisticRegression(C=0.5)).fit(
    train[features], train["polluted"]
)  # SOLUTION

# %% [markdown]
# Compute its confusion matrix on the test set, with true classes in rows and predicted classes in columns, clean before polluted.

# %%
confusion = confusion_matrix(test["polluted"], pollution_model.predict(test[features]))  # SOLUTION

# %% [markdown]
# Missing a polluted sample is costly, so flag a sample whenever its predicted probability of pollution is at least 0.3. What is the recall on the test set then?

# %%
cautious_recall = recall_score(
    test["polluted"], pollution_model.predict_proba(test[features])[:, 1] >= 0.3
)  # SOLUTION

# %% [markdown]
# Draw the ROC curve of `pollution_model` on the test set. Label both axes, and store the figure in `roc_fig`.

# %%
# BEGIN SOLUTION
fpr, tpr, _ = roc_curve(test["polluted"], pollution_model.predict_proba(test[features])[:, 1])
roc_fig, roc_ax = plt.subplots()
roc_ax.plot(fpr, tpr)
roc_ax.set(xlabel="False positive rate", ylabel="True positive rate")
# END SOLUTION

# %% [markdown]
# Field staff want simple rules. Fit `tree_model`, a decision tree for `polluted` on the five `features` of the training set, with depth at most 3, at least 10 samples in every leaf, and `random_state=0`.

# %%
tree_model = DecisionTreeClassifier(max_depth=3, min_samples_leaf=10, random_state=0).fit(
    train[features], train["polluted"]
)  # SOLUTION
