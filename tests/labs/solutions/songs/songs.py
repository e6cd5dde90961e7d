# %% [markdown]
# # What does a genre sound like?
# Each row of `songs` is a made-up track. `danceability`, `energy`, `acousticness` and `valence` run from 0 to 1,
# `tempo` is in beats per minute and `loudness` in decibels. Some tracks have no `popularity` score.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    ConfusionMatrixDisplay,
    accuracy_score,
    confusion_matrix,
    f1_score,
    recall_score,
    silhouette_score,
)
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

songs = pd.read_csv("data/songs.csv")
songs["decade"] = songs["year"] // 10 * 10
FEATURES = ["danceability", "energy", "acousticness", "valence", "tempo", "loudness"]
GENRES = sorted(songs["genre"].unique())

# %% [markdown]
# ## Summaries
# How many songs does each genre have? Store a Series `genre_counts`, with the most common genre first.

# %%
genre_counts = songs["genre"].value_counts()  # SOLUTION

# %% [markdown]
# What is the median length of a jazz song, in minutes? Call it `jazz_minutes`.

# %%
jazz_minutes = songs.loc[songs["genre"] == "jazz", "duration_ms"].median() / 60000  # SOLUTION

# %% [markdown]
# Make a table `genre_profile` with a row for each genre that gives the mean of each of the six `FEATURES`.

# %%
genre_profile = songs.groupby("genre")[FEATURES].mean()  # SOLUTION

# %% [markdown]
# For each decade, what fraction of its songs is in each genre? `decade_shares` should have decades as rows and
# genres as columns, with 0 where a genre has no songs.

# %%
decade_shares = pd.crosstab(songs["decade"], songs["genre"], normalize="index")  # SOLUTION

# %% [markdown]
# Write `popularity_summary(table)`. For each genre it gives `rated`, the number of songs that have a popularity
# score, and `mean` and `std`, the mean and sample standard deviation of those scores.


# %%
def popularity_summary(table):
    # BEGIN SOLUTION
    return table.groupby("genre")["popularity"].agg(rated="count", mean="mean", std="std")
    # END SOLUTION


# %% [markdown]
# Write `most_played(table, n)`, which returns the `track_id`, `genre` and `plays` of the `n` most played songs,
# from most to fewest plays.


# %%
def most_played(table, n):
    # BEGIN SOLUTION
    return table.nlargest(n, "plays")[["track_id", "genre", "plays"]]
    # END SOLUTION


# %% [markdown]
# Write `add_relative_tempo(table)`. It returns a copy of the table with a new column `relative_tempo`: the song's
# tempo minus the mean tempo of its genre in that table. Do not change the table that you are given.


# %%
def add_relative_tempo(table):
    # BEGIN SOLUTION
    return table.assign(
        relative_tempo=table["tempo"] - table.groupby("genre")["tempo"].transform("mean")
    )
    # END SOLUTION


# %% [markdown]
# Find the Pearson correlation between energy and loudness, as one number, `energy_loudness`.

# %%
energy_loudness = songs["energy"].corr(songs["loudness"])  # SOLUTION

# %% [markdown]
# ## Plots
# Write `plot_explicit(table)`: a bar chart of the percentage (0 to 100) of each genre's songs that are explicit.
# Label the axis that shows the percentage.


# %%
def plot_explicit(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    percent = 100 * table.groupby("genre")["explicit"].mean()
    ax.bar(percent.index, percent.values)
    ax.set_ylabel("Explicit songs (%)")
    return fig
    # END SOLUTION


# %% [markdown]
# Draw a histogram of the tempo of all songs, counting them in bins 10 BPM wide from 40 to 200. Mark the median
# tempo with a vertical line. Keep the figure in `tempo_figure`.

# %%
# BEGIN SOLUTION
tempo_figure, tempo_axes = plt.subplots()
tempo_axes.hist(songs["tempo"], bins=np.arange(40, 201, 10))
tempo_axes.axvline(songs["tempo"].median(), color="black")
# END SOLUTION

# %% [markdown]
# Has music become louder? Write `plot_loudness(table)`, which plots mean loudness against decade, with one line for
# each genre. Add a legend and label both axes.


# %%
def plot_loudness(table):
    # BEGIN SOLUTION
    ax = table.pivot_table(index="decade", columns="genre", values="loudness").plot(marker="o")
    ax.set(xlabel="Decade", ylabel="Mean loudness (dB)")
    return ax.figure
    # END SOLUTION


# %% [markdown]
# Write `plot_mood(table)`: a scatter plot with valence on the x axis and energy on the y axis, coloured by genre,
# with a legend.


# %%
def plot_mood(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    sns.scatterplot(data=table, x="valence", y="energy", hue="genre", ax=ax)
    return fig
    # END SOLUTION


# %% [markdown]
# Write `plot_dance(table)`, which compares the genres' danceability with side-by-side box plots.


# %%
def plot_dance(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    sns.boxplot(data=table, x="genre", y="danceability", ax=ax)
    return fig
    # END SOLUTION


# %% [markdown]
# Write `plot_correlations(table)`: a heat map of the correlations between the six `FEATURES`, with the features'
# names on both axes and a colour bar.


# %%
def plot_correlations(table):
    # BEGIN SOLUTION
    fig, ax = plt.subplots()
    sns.heatmap(table[FEATURES].corr(), cmap="coolwarm", ax=ax)
    return fig
    # END SOLUTION


# %% [markdown]
# Write `plot_mix(table)`: a stacked bar chart with a bar for each decade, showing the number of songs in each
# genre. Include a legend.


# %%
def plot_mix(table):
    # BEGIN SOLUTION
    return pd.crosstab(table["decade"], table["genre"]).plot.bar(stacked=True).figure
    # END SOLUTION


# %% [markdown]
# ## Songs that sound alike
# `Z` holds the standardised features, indexed by track.

# %%
Z = pd.DataFrame(
    StandardScaler().fit_transform(songs[FEATURES]), columns=FEATURES, index=songs["track_id"]
)

# %% [markdown]
# Write `similar_songs(features, track, k)`. Given a table like `Z`, it returns a list of the ids of the `k` songs
# nearest to `track` in Euclidean distance, nearest first. A song is not its own neighbour.


# %%
def similar_songs(features, track, k):
    # BEGIN SOLUTION
    distance = np.sqrt(((features - features.loc[track]) ** 2).sum(axis=1))
    return distance.drop(track).nsmallest(k).index.tolist()
    # END SOLUTION


# %% [markdown]
# For what fraction of the songs is the nearest other song in `Z` of the same genre? Call it `neighbour_agreement`.

# %%
# BEGIN SOLUTION
nearest = NearestNeighbors(n_neighbors=2).fit(Z).kneighbors(Z)[1][:, 1]
neighbour_agreement = np.mean(songs["genre"].to_numpy()[nearest] == songs["genre"].to_numpy())
# END SOLUTION

# %% [markdown]
# ## A genre classifier

# %%
X_train, X_test, y_train, y_test = train_test_split(
    songs[FEATURES], songs["genre"], test_size=0.3, random_state=3, stratify=songs["genre"]
)

# %% [markdown]
# Make `knn`, a pipeline that standardises the features and then classifies by a plain vote of the 7 nearest
# neighbours. Fit it on the training set.

# %%
knn = make_pipeline(StandardScaler(), KNeighborsClassifier(7)).fit(X_train, y_train)  # SOLUTION

# %% [markdown]
# Store its accuracy on the test set in `knn_accuracy`.

# %%
knn_accuracy = knn.score(X_test, y_test)  # SOLUTION

# %% [markdown]
# Make a DataFrame `confusion` that counts the test songs by true genre (rows) and the genre that `knn` predicts
# (columns), labelled with the genres' names.

# %%
confusion = pd.DataFrame(
    confusion_matrix(y_test, knn.predict(X_test)), index=GENRES, columns=GENRES
)  # SOLUTION

# %% [markdown]
# Find the test recall of `knn` for each genre, as a Series `genre_recall` indexed by genre.

# %%
genre_recall = pd.Series(
    recall_score(y_test, knn.predict(X_test), average=None), index=GENRES
)  # SOLUTION

# %% [markdown]
# Write `plot_confusion(truth, predicted)`, which shows the confusion matrix as a heat map, with true genres as rows
# and predicted genres as columns. Write the count in each cell, and label both axes.


# %%
def plot_confusion(truth, predicted):
    # BEGIN SOLUTION
    return ConfusionMatrixDisplay.from_predictions(truth, predicted).figure_
    # END SOLUTION


# %% [markdown]
# Tune the number of neighbours in the same kind of pipeline. Try 1, 5, 9, 15 and 25 in a `GridSearchCV` with
# `cv=5`, scored by macro-averaged F1, on the training set. Call the fitted search `search`.

# %%
# BEGIN SOLUTION
search = GridSearchCV(
    make_pipeline(StandardScaler(), KNeighborsClassifier()),
    {"kneighborsclassifier__n_neighbors": [1, 5, 9, 15, 25]},
    cv=5,
    scoring="f1_macro",
)
search.fit(X_train, y_train)
# END SOLUTION

# %% [markdown]
# Fit `logistic` on the training set: a pipeline of standardisation and logistic regression with `C=0.5`.

# %%
logistic = make_pipeline(StandardScaler(), LogisticRegression(C=0.5)).fit(
    X_train, y_train
)  # SOLUTION

# %% [markdown]
# Fit a decision tree `tree` on the unscaled training set, with a depth of at most 3 and `random_state=0`.

# %%
tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X_train, y_train)  # SOLUTION

# %% [markdown]
# Draw the tree's feature importances as a horizontal bar chart, with the most important feature at the top.
# Keep the figure in `importance_figure`.

# %%
# BEGIN SOLUTION
importance_figure, importance_axes = plt.subplots()
pd.Series(tree.feature_importances_, index=FEATURES).sort_values().plot.barh(ax=importance_axes)
# END SOLUTION

# %% [markdown]
# ## Clustering
# Fit `kmeans` to `Z`, with 4 clusters, `n_init=10` and `random_state=0`.

# %%
kmeans = KMeans(4, n_init=10, random_state=0).fit(Z)  # SOLUTION

# %% [markdown]
# Make a table `cluster_means` with a row for each cluster of `kmeans`, giving the mean of each of the `FEATURES`
# in its original units.

# %%
cluster_means = songs.assign(cluster=kmeans.labels_).groupby("cluster")[FEATURES].mean()  # SOLUTION

# %% [markdown]
# Draw an elbow plot, `elbow_figure`: the inertia of k-means on `Z` against k, for k from 1 to 8 inclusive
# (`n_init=10`, `random_state=0`). Label both axes.

# %%
# BEGIN SOLUTION
elbow_figure, elbow_axes = plt.subplots()
elbow_axes.plot(
    range(1, 9),
    [KMeans(k, n_init=10, random_state=0).fit(Z).inertia_ for k in range(1, 9)],
    marker="o",
)
elbow_axes.set(xlabel="Number of clusters", ylabel="Inertia")
# END SOLUTION

# %% [markdown]
# Plot the songs on the first two principal components of `Z` (the first across, the second up), coloured by their
# `kmeans` cluster. Keep the figure in `cluster_figure`.

# %%
# BEGIN SOLUTION
scores = PCA(2).fit_transform(Z)
cluster_figure, cluster_axes = plt.subplots()
cluster_axes.scatter(scores[:, 0], scores[:, 1], c=kmeans.labels_)
# END SOLUTION
