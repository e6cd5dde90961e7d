import pandas as pd

from autograder import check

RAW = pd.read_csv("data/field_log.csv")
SAMPLES = pd.read_csv("data/samples.csv", parse_dates=["date"])


@check("tidy_names", trials=2)
def check_tidy_names(rng):
    """Part of the field log"""
    return dict(table=RAW.sample(150, random_state=rng).sort_index())


@check("parse_nitrate", trials=2)
def check_parse_nitrate(rng):
    """Part of the field log"""
    return dict(table=RAW.sample(150, random_state=rng).sort_index())


@check("drop_faulty", trials=2)
def check_drop_faulty(rng):
    """Part of the field log"""
    return dict(table=RAW.sample(150, random_state=rng).sort_index())


@check("fill_turbidity", trials=2)
def check_fill_turbidity(rng):
    """Part of the field log"""
    return dict(table=RAW.sample(150, random_state=rng).sort_index())


@check("plot_oxygen_hist")
def check_plot_oxygen_hist(rng):
    """Most of the samples"""
    return dict(table=SAMPLES.sample(440, random_state=rng))


@check("plot_temp_oxygen")
def check_plot_temp_oxygen(rng):
    """Most of the samples"""
    return dict(table=SAMPLES.sample(440, random_state=rng))


@check("plot_phosphate", ordered=True)
def check_plot_phosphate(rng):
    """Most of the samples"""
    return dict(table=SAMPLES.sample(440, random_state=rng))


@check("plot_seasons")
def check_plot_seasons(rng):
    """Most of the samples"""
    return dict(table=SAMPLES.sample(440, random_state=rng))


@check("plot_nitrate_box")
def check_plot_nitrate_box(rng):
    """Most of the samples"""
    return dict(table=SAMPLES.sample(440, random_state=rng))


@check("missing_counts", ordered=False)
def check_missing_counts():
    """The table missing_counts"""


@check("river_summary", ordered=False)
def check_river_summary():
    """The table river_summary"""


@check("nitrate_table", ordered=False)
def check_nitrate_table():
    """The table nitrate_table"""


@check("polluted_by_land", ordered=False)
def check_polluted_by_land():
    """The table polluted_by_land"""


@check("ph_counts", ordered=False)
def check_ph_counts():
    """The table ph_counts"""


@check("n_duplicates")
def check_n_duplicates():
    """Your n_duplicates"""


@check("monthly_oxygen")
def check_monthly_oxygen():
    """Your monthly_oxygen"""


@check("worst_sites")
def check_worst_sites():
    """Your worst_sites"""


@check("summer_low")
def check_summer_low():
    """Your summer_low"""


@check("rank_corr")
def check_rank_corr():
    """Your rank_corr"""


@check("corr_fig")
def check_corr_fig():
    """Your corr_fig"""


@check("nutrient_fig")
def check_nutrient_fig():
    """Your nutrient_fig"""


@check("temp_model")
def check_temp_model():
    """Your temp_model"""


@check("oxygen_model")
def check_oxygen_model():
    """Your oxygen_model"""


@check("test_rmse")
def check_test_rmse():
    """Your test_rmse"""


@check("residual_fig")
def check_residual_fig():
    """Your residual_fig"""


@check("ridge_search")
def check_ridge_search():
    """Your ridge_search"""


@check("pollution_model")
def check_pollution_model():
    """Your pollution_model"""


@check("confusion")
def check_confusion():
    """Your confusion"""


@check("cautious_recall")
def check_cautious_recall():
    """Your cautious_recall"""


@check("roc_fig")
def check_roc_fig():
    """Your roc_fig"""


@check("tree_model")
def check_tree_model():
    """Your tree_model"""
