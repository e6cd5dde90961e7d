# %% [markdown]
# # A bike-share scheme
# Each row of `trips` is one made-up trip. `late` is 1 if the bike came back late.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix, roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

draw = np.random.default_rng(7)
trips = pd.DataFrame(
    {
        "start": pd.Timestamp("2024-03-01")
        + pd.to_timedelta(np.sort(draw.integers(0, 120 * 1440, 600)), unit="min"),
        "station": draw.choice(
            ["Harbour", "Market", "Park", "Campus", "Depot"], 600, p=[0.3, 0.25, 0.2, 0.17, 0.08]
        ),
        "rider": draw.choice(["member", "casual", "student"], 600, p=[0.5, 0.3, 0.2]),
        "km": draw.gamma(4, 1.1, 600).round(2),
        "temp": draw.normal(15, 6, 600).round(1),
        "age": draw.integers(18, 70, 600).astype(float),
    }
)
trips["minutes"] = (
    4 + trips.km * 3.5 + (trips.rider == "casual") * 7 + draw.gamma(2, 3, 600)
).round(1)
trips["late"] = (trips.minutes + 0.6 * trips.temp + draw.normal(0, 6, 600) > 41).astype(int)
trips.loc[draw.choice(600, 55, replace=False), "age"] = np.nan
stations = pd.DataFrame(
    {"station": ["Harbour", "Market", "Park", "Campus", "Zoo"], "docks": [40, 25, 18, 32, 12]}
)
NUMERIC = ["km", "temp", "minutes"]
train, test = train_test_split(trips, test_size=0.3, random_state=0)

# %% [markdown]
# For each kind of rider, find the number of `trips`, the `mean_km` and the `median_minutes`.

# %%
summary = trips.groupby("rider").agg(
    trips=("km", "size"), mean_km=("km", "mean"), median_minutes=("minutes", "median")
)  # SOLUTION

# %% [markdown]
# Make a table of every station in `stations`, with its `docks` and its number of `trips`, which may be 0.

# %%
# BEGIN SOLUTION
usage = stations.merge(
    trips.groupby("station").size().reset_index(name="trips"), how="left"
).fillna({"trips": 0})
# END SOLUTION

# %% [markdown]
# Tabulate the share of late trips, with a row for each station and a column for each kind of rider.

# %%
late_rate = trips.pivot_table(index="station", columns="rider", values="late")  # SOLUTION

# %% [markdown]
# Find the total distance in each calendar month, in order of time.

# %%
monthly = trips.resample("MS", on="start")["km"].sum()  # SOLUTION

# %% [markdown]
# Count the trips on each day, with 0 for a day without any, and take the trailing 7-day mean.

# %%
smooth = trips.set_index("start").resample("D").size().rolling(7).mean()  # SOLUTION

# %% [markdown]
# What fraction of trips starts at each station? Put the largest first.

# %%
shares = trips["station"].value_counts(normalize=True)  # SOLUTION

# %% [markdown]
# Make a copy of `trips` in which each missing age is the median age of that kind of rider.

# %%
# BEGIN SOLUTION
filled = trips.assign(age=trips["age"].fillna(trips.groupby("rider")["age"].transform("median")))
# END SOLUTION

# %% [markdown]
# Make the table of Pearson correlations between km, temp, age and minutes.

# %%
correlations = trips[["km", "temp", "age", "minutes"]].corr()  # SOLUTION

# %% [markdown]
# Now draw some plots.


# %%
def plot_durations(table):
    """Overlay histograms of minutes for late and punctual trips, with bins of 5 from 0 to 80. Add axis labels and a legend."""
    # BEGIN SOLUTION
    bins = np.arange(0, 85, 5)
    plt.hist(table.loc[table.late == 0, "minutes"], bins=bins, alpha=0.5, label="On time")
    plt.hist(table.loc[table.late == 1, "minutes"], bins=bins, alpha=0.5, label="Late")
    plt.xlabel("Duration (minutes)")
    plt.ylabel("Number of trips")
    plt.legend()
    # END SOLUTION


# %%
def plot_boxes(table):
    """Draw a box plot of minutes for each kind of rider."""
    # BEGIN SOLUTION
    sns.boxplot(data=table, x="rider", y="minutes")
    # END SOLUTION


# %%
def plot_weekly(table):
    """Plot the weekly mean of temp (weeks as in resample("W")), with a band of one standard deviation each way. Label the axes."""
    # BEGIN SOLUTION
    weekly = table.resample("W", on="start")["temp"].agg(["mean", "std"])
    fig, ax = plt.subplots()
    ax.plot(weekly.index, weekly["mean"])
    ax.fill_between(
        weekly.index, weekly["mean"] - weekly["std"], weekly["mean"] + weekly["std"], alpha=0.3
    )
    ax.set_xlabel("Week")
    ax.set_ylabel("Temperature")
    return fig
    # END SOLUTION


# %%
def plot_panels(table):
    """Two plots side by side: minutes against km on the left, and a bar for each station's number of trips on the right."""
    # BEGIN SOLUTION
    fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
    left.scatter(table["km"], table["minutes"])
    left.set(xlabel="km", ylabel="minutes")
    counts = table["station"].value_counts()
    right.bar(counts.index, counts.values)
    right.set(xlabel="station", ylabel="trips")
    return fig
    # END SOLUTION


# %%
def plot_heat(table):
    """Draw a heat map of mean minutes, with stations down and kinds of rider across, and a colour bar."""
    # BEGIN SOLUTION
    sns.heatmap(
        table.pivot_table(index="station", columns="rider", values="minutes"), cmap="viridis"
    )
    # END SOLUTION


# %%
def plot_mix(table):
    """Draw a bar for each station's number of trips, stacked by kind of rider, with a legend."""
    # BEGIN SOLUTION
    pd.crosstab(table["station"], table["rider"]).plot.bar(stacked=True)
    # END SOLUTION


# %%
def plot_confusion(truth, predicted):
    """Show the confusion matrix of counts, with true classes down and predicted classes across. Label the axes."""
    # BEGIN SOLUTION
    ConfusionMatrixDisplay(confusion_matrix(truth, predicted)).plot()
    # END SOLUTION


# %%
def plot_roc(truth, scores):
    """Draw the ROC curve and the diagonal of chance. Label the axes."""
    # BEGIN SOLUTION
    fpr, tpr, _ = roc_curve(truth, scores)
    plt.plot(fpr, tpr)
    plt.plot([0, 1], [0, 1], "k--")
    plt.xlabel("False positive rate")
    plt.ylabel("True positive rate")
    # END SOLUTION


# %%
def plot_boundary(table):
    """Fit LogisticRegression() to predict late from minutes (across) and temp (up). Shade its two regions, and add the trips coloured by late."""
    # BEGIN SOLUTION
    X = table[["minutes", "temp"]].to_numpy()
    model = LogisticRegression().fit(X, table["late"])
    xx, yy = np.meshgrid(
        np.linspace(X[:, 0].min() - 1, X[:, 0].max() + 1, 200),
        np.linspace(X[:, 1].min() - 1, X[:, 1].max() + 1, 200),
    )
    plt.contourf(xx, yy, model.predict(np.c_[xx.ravel(), yy.ravel()]).reshape(xx.shape), alpha=0.3)
    plt.scatter(X[:, 0], X[:, 1], c=table["late"])
    # END SOLUTION


# %%
def plot_scree(table):
    """Standardise the NUMERIC columns, and plot PCA's cumulative share of variance against the number of components. Label the axes."""
    # BEGIN SOLUTION
    ratios = PCA().fit(StandardScaler().fit_transform(table[NUMERIC])).explained_variance_ratio_
    plt.plot([1, 2, 3], np.cumsum(ratios), marker="o")
    plt.xlabel("Number of components")
    plt.ylabel("Cumulative explained variance")
    # END SOLUTION


# %% [markdown]
# Standardise the NUMERIC columns of `trips`, and project them on their first two principal components.

# %%
projected = PCA(2).fit_transform(StandardScaler().fit_transform(trips[NUMERIC]))  # SOLUTION

# %% [markdown]
# Give each trip's cluster under k-means on the standardised NUMERIC columns, with k=3, n_init=10 and random_state=0.

# %%
clusters = KMeans(3, n_init=10, random_state=0).fit_predict(
    StandardScaler().fit_transform(trips[NUMERIC])
)  # SOLUTION

# %% [markdown]
# Fit a pipeline on `train` that predicts late from km, temp, age and rider. It fills missing numbers with the
# median and standardises them, one-hot encodes rider, and ends in a logistic regression with C=0.5.

# %%
# BEGIN SOLUTION
prepare = ColumnTransformer(
    [
        (
            "num",
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            ["km", "temp", "age"],
        ),
        ("cat", OneHotEncoder(), ["rider"]),
    ]
)
pipe = Pipeline([("prepare", prepare), ("model", LogisticRegression(C=0.5))]).fit(
    train[["km", "temp", "age", "rider"]], train["late"]
)
# END SOLUTION

# %% [markdown]
# On the NUMERIC columns of `train`, search k in 1, 5, 15 and 31 for standardised nearest neighbours, by 5-fold F1.

# %%
# BEGIN SOLUTION
search = GridSearchCV(
    make_pipeline(StandardScaler(), KNeighborsClassifier()),
    {"kneighborsclassifier__n_neighbors": [1, 5, 15, 31]},
    cv=5,
    scoring="f1",
).fit(train[NUMERIC], train["late"])
# END SOLUTION

# %% [markdown]
# Give the five cross-validated AUCs of a standardised logistic regression on the NUMERIC columns of `train`.

# %%
cv_scores = cross_val_score(
    make_pipeline(StandardScaler(), LogisticRegression()),
    train[NUMERIC],
    train["late"],
    cv=5,
    scoring="roc_auc",
)  # SOLUTION

# %% [markdown]
# Suppose that each trip is late independently, with probability 0.3. What is the likelihood of the first 100 values of `late`?

# %%
likelihood = np.prod(np.where(trips["late"][:100] == 1, 0.3, 0.7))  # SOLUTION

# %% [markdown]
# What is the sample variance of the trips' distances, in square metres?

# %%
variance = (trips["km"] * 1000).var()  # SOLUTION

# %% [markdown]
# On which day was the most distance ridden?

# %%
busiest = trips.resample("D", on="start")["km"].sum().idxmax()  # SOLUTION
