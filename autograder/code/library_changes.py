"""What older versions of Python's libraries allowed, and newer ones have removed or changed."""

from __future__ import annotations

import re
import sys

_REMOVED_NAMES = {
    "numpy": """mat Inf Infinity infty PINF NINF NaN NAN asfarray product cumproduct alltrue
        sometrue round_ row_stack in1d trapz asscalar alen msort math bool8 int0 float_ complex_""",
    "pandas": """applymap append iteritems ix lookup mad as_matrix get_value set_value np datetime
        swapaxes first last backfill pad ravel view weekofyear week value_counts is_monotonic""",
    "sklearn": """load_boston plot_confusion_matrix plot_roc_curve plot_precision_recall_curve
        get_feature_names base_estimator_ cross_validation grid_search""",
    "scipy": "simps trapz cumtrapz derivative binom_test itemfreq pinv2 sph_harm A H",
    "matplotlib": "get_cmap register_cmap set_window_title tostring_rgb w_xaxis plot_date",
}
_REMOVED_KEYWORDS = {
    "numpy": "newshape interpolation normed",
    "pandas": """method downcast delim_whitespace error_bad_lines squeeze line_terminator
        infer_datetime_format date_parser""",
    "sklearn": """squared sparse normalize multi_class base_estimator affinity n_iter penalty
        needs_proba fit_params force_all_finite store_cv_values""",
    "scipy": "sym_pos",
    "matplotlib": "use_line_collection basex basey",
}
_OWNERS = {
    "numpy": "numpy",
    "pandas": r"pandas|'(DataFrame|Series|\w*Index|DatetimeProperties)' object",
    "sklearn": r"sklearn|'\w+(Encoder|Vectorizer|Features|Classifier|Regressor)' object",
    "scipy": r"scipy|'\w\w\w_(matrix|array)' object",
    "matplotlib": r"matplotlib|'(FigureCanvas|Axes)\w*' object",
}
_MISSING_NAME = re.compile(r"(?:no attribute|cannot import name|No module named) '(?:\w+\.)*(\w+)'")
_UNKNOWN_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")
_CHANGED_BEHAVIOUR = re.compile(
    r"(was|has been|have been|is now) (removed|renamed)|is deprecated|was a deprecated alias"
    r"|no longer supported|only 0-dimensional arrays can be converted"
    r"|setting an array element with a sequence\.$"
    r"|Invalid frequency: \w|Invalid value '.*' for dtype"
    r"|'seaborn[\w-]*' is not a valid package style|agg function failed \[how->"
    r"|name '(mat|Inf|NaN|infty|asfarray|product|alltrue)' is not defined",
    re.M,
)
_NEWER_F_STRING = re.compile(r"f-string(: unmatched|: expecting '}'| expression part cannot)")
_CHAINED_ASSIGNMENT = re.compile(
    r"""\[(["']).+?\1\](?:\.\w+\(.*\binplace *= *True|(?:\.i?loc)?\[.+\] *[-+*/]?=(?!=))"""
)


def is_about_a_version(error: str) -> bool:
    """Return whether the text of an exception is one that another version might not have raised."""
    if missing := _MISSING_NAME.search(error):
        owners = (library for library, owner in _OWNERS.items() if re.search(owner, error))
        if any(missing[1] in _REMOVED_NAMES[library].split() for library in owners):
            return True
    if keyword := _UNKNOWN_KEYWORD.search(error):
        return any(keyword[1] in names.split() for names in _REMOVED_KEYWORDS.values())
    if sys.version_info < (3, 12) and _NEWER_F_STRING.search(error):
        return True
    return bool(_CHANGED_BEHAVIOUR.search(error))


def chained_assignment(source: str) -> str:
    """Return the first line that changes a table through one of its columns, or nothing.

    Since pandas 3, `table["a"].fillna(0, inplace=True)` changes a copy, and raises no error.
    """
    lines = (line.strip() for line in source.split("\n") if len(line) < 500)
    return next(
        (line for line in lines if line[:1] != "#" and _CHAINED_ASSIGNMENT.search(line)), ""
    )
