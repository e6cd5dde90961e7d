import pandas as pd

from autograder import check

SONGS = pd.read_csv("data/songs.csv")
SONGS["decade"] = SONGS["year"] // 10 * 10
FEATURES = ["danceability", "energy", "acousticness", "valence", "tempo", "loudness"]


@check("genre_counts")
def check_genre_counts():
    """The value of genre_counts"""


@check("jazz_minutes")
def check_jazz_minutes():
    """The value of jazz_minutes"""


@check("energy_loudness")
def check_energy_loudness():
    """The value of energy_loudness"""


@check("tempo_figure")
def check_tempo_figure():
    """The value of tempo_figure"""


@check("neighbour_agreement")
def check_neighbour_agreement():
    """The value of neighbour_agreement"""


@check("knn")
def check_knn():
    """The value of knn"""


@check("knn_accuracy")
def check_knn_accuracy():
    """The value of knn_accuracy"""


@check("search")
def check_search():
    """The value of search"""


@check("logistic")
def check_logistic():
    """The value of logistic"""


@check("tree")
def check_tree():
    """The value of tree"""


@check("importance_figure")
def check_importance_figure():
    """The value of importance_figure"""


@check("kmeans")
def check_kmeans():
    """The value of kmeans"""


@check("elbow_figure")
def check_elbow_figure():
    """The value of elbow_figure"""


@check("cluster_figure")
def check_cluster_figure():
    """The value of cluster_figure"""


@check("genre_profile", ordered=False)
def check_genre_profile():
    """The table genre_profile"""


@check("decade_shares", ordered=False)
def check_decade_shares():
    """The table decade_shares"""


@check("confusion", ordered=False)
def check_confusion():
    """The table confusion"""


@check("genre_recall", ordered=False)
def check_genre_recall():
    """The table genre_recall"""


@check("cluster_means", ordered=False)
def check_cluster_means():
    """The table cluster_means"""


@check("popularity_summary", ordered=False, trials=2)
def check_popularity_summary(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("most_played", trials=3)
def check_most_played(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng), n=int(rng.integers(3, 13)))


@check("add_relative_tempo", trials=2)
def check_add_relative_tempo(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_explicit", trials=2)
def check_plot_explicit(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_loudness", trials=2)
def check_plot_loudness(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_mood", trials=2)
def check_plot_mood(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_dance", trials=2)
def check_plot_dance(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_correlations", trials=2)
def check_plot_correlations(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("plot_mix", trials=2)
def check_plot_mix(rng):
    """A sample of songs"""
    return dict(table=SONGS.sample(300, random_state=rng))


@check("similar_songs", trials=4)
def check_similar_songs(rng):
    """Neighbours of a random song"""
    t = SONGS.sample(300, random_state=rng).set_index("track_id")[FEATURES]
    return dict(
        features=(t - t.mean()) / t.std(ddof=0),
        track=str(rng.choice(t.index)),
        k=int(rng.integers(3, 9)),
    )


@check("plot_confusion", trials=2)
def check_plot_confusion(rng):
    """Noisy predictions"""
    truth = SONGS.sample(300, random_state=rng)["genre"].to_numpy(dtype=str)
    predicted = truth.copy()
    predicted[:110] = rng.choice(sorted(set(truth)), 110)
    return dict(truth=truth, predicted=predicted)
