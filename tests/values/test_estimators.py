"""scikit-learn estimators are compared by what they do, and by the settings that change that."""

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("sklearn")
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.covariance import GraphicalLassoCV
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, make_scorer
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from autograder import compare
from autograder.course.reference import unusable_part
from autograder.values.packing import plain
from tests.values.support import recorded, verdict

X = np.random.default_rng(0).normal(size=(30, 2))
Y = X @ [1, 2] + np.sin(np.arange(30))
LABELS = np.where(Y > 0, "yes", "no")
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": LABELS})
RIDGE = Ridge(2.0).fit(X, Y)
SCALED = make_pipeline(StandardScaler(), Ridge()).fit(X, Y)


def search(grid):
    columns = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["kind"]))
    return GridSearchCV(make_pipeline(columns, Ridge()), {"ridge__alpha": grid}, cv=2).fit(FRAME, Y)


def by_score(scoring):
    return GridSearchCV(SVC(), {"C": [0.01, 10]}, scoring=scoring).fit(X, LABELS)


def polynomial(degree=2, **options):
    return make_pipeline(PolynomialFeatures(degree, **options), LinearRegression()).fit(X, Y)


def forest(labels, X=X):
    return RandomForestClassifier(3, random_state=0).fit(X, labels)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (Ridge(2, solver="svd", copy_X=False).fit(FRAME[["a", "b"]][::-1].copy(), Y[::-1].copy()), RIDGE),
        (Ridge().fit(FRAME[["b", "a"]], Y[:, None]), Ridge().fit(FRAME[["a", "b"]], Y)),
        (LogisticRegression(solver="newton-cg").fit(X, LABELS), LogisticRegression().fit(X, LABELS)),
        (KNeighborsClassifier(metric="euclidean").fit(X[::-1], LABELS[::-1]), KNeighborsClassifier().fit(X, LABELS)),
        (make_pipeline(make_column_transformer((StandardScaler(), ["a", "b"])), Ridge()).fit(FRAME, Y), make_pipeline(StandardScaler(), Ridge()).fit(FRAME[["a", "b"]], Y)),
        (make_pipeline(StandardScaler(), LinearRegression()).fit(X, Y), LinearRegression().fit(X, Y)),
        (polynomial(include_bias=False), polynomial()),
        (polynomial(), polynomial(include_bias=False)),
        (KMeans(2, n_init=10, random_state=5).fit(X), KMeans(2, n_init=10, random_state=0).fit(X)),
        (PCA(2, svd_solver="full").fit(X[::-1]), PCA(2).fit(X)),
        (GridSearchCV(SVC(), {"C": [10, 1]}, scoring="accuracy").fit(X, LABELS), GridSearchCV(SVC(), {"C": [1, 10]}, cv=5).fit(X, LABELS)),
        (GridSearchCV(SVC(), {"C": [0.01, 10], "kernel": ["rbf"]}).fit(X, LABELS), by_score(None)),
        (by_score(make_scorer(balanced_accuracy_score)), by_score("balanced_accuracy")),
        (Pipeline([("one", StandardScaler()), ("two", Ridge(alpha=1))]).fit(X, Y), SCALED),
        (LinearRegression(n_jobs=1).fit(X[::-1], Y[::-1]), LinearRegression().fit(X, Y)),
        (SVC(kernel="linear", tol=1e-9).fit(X[::-1], LABELS[::-1]), SVC(kernel="linear", tol=1e-9).fit(X, LABELS)),
        (forest(LABELS.astype(object)), forest(LABELS)),
    ],
)  # fmt: skip
def test_right_estimators(got, expected):
    assert compare(got, expected) is None
    assert unusable_part(plain(expected)) is None


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (Lasso(2.0).fit(X, Y), RIDGE, "should use a Ridge, but it uses a Lasso"),
        (Ridge(2.0), RIDGE, "has not been fitted"),
        (Ridge().fit(X, Y), RIDGE, "`alpha` of the Ridge is 1.0, not 2.0"),
        (Ridge(1e-6), Ridge(1e-8), "`alpha`"),
        (Ridge(max_iter=5), Ridge(max_iter=50), "`max_iter`"),
        (Ridge(2.0).fit(X[:20], Y[:20]), RIDGE, "What the model learned"),
        (make_pipeline(StandardScaler(), Ridge()), SCALED, "has not been fitted"),
        (make_pipeline(StandardScaler(), Ridge()).fit(X + 1, Y), SCALED, "What the model learned"),
        (KNeighborsClassifier().fit(X + 1, LABELS), KNeighborsClassifier().fit(X, LABELS), "What the model learned"),
        (KNeighborsClassifier().fit(X, LABELS[::-1]), KNeighborsClassifier().fit(X, LABELS), "What the model learned"),
        (SVC().fit(2 * X, LABELS), SVC().fit(X, LABELS), "What the model learned"),
        (forest(LABELS, 2 * X), forest(LABELS), "What the model learned"),
        (LogisticRegression().fit(X[1:], LABELS[1:]), LogisticRegression().fit(X, LABELS), "What the model learned"),
        (DecisionTreeClassifier(max_depth=1).fit(X + 1, LABELS), DecisionTreeClassifier(max_depth=1).fit(X, LABELS), "What the model learned"),
        (forest(LABELS[::-1]), forest(LABELS), "What the model learned"),
        (polynomial(3), polynomial(), "`degree`"),
        (Ridge().fit(FRAME[["a"]], Y), Ridge().fit(FRAME[["a", "b"]], Y), "on the columns ['a', 'b']"),
        (make_pipeline(StandardScaler(), Ridge()).fit(X[1:], Y[1:]), SCALED, "29 rows, not 30"),
        (GridSearchCV(SVC(), {"C": [1, 9]}).fit(X, LABELS), GridSearchCV(SVC(), {"C": [1, 10]}).fit(X, LABELS), "grid"),
        (GridSearchCV(SVC(), {"C": [0.01, 10], "kernel": ["poly"]}).fit(X, LABELS), by_score(None), "`kernel`"),
        (by_score("roc_auc"), by_score("balanced_accuracy"), "`scoring`"),
        (RIDGE.coef_, RIDGE, "but it is an array"),
    ],
)  # fmt: skip
def test_wrong_estimators(got, expected, words):
    difference = compare(got, expected)
    assert words in difference and not difference.unsure


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (LinearRegression().fit(X, Y), make_pipeline(StandardScaler(), LinearRegression()).fit(X, Y), "built otherwise"),
        (Ridge(1e-6).fit(X, Y), Ridge(1e-8).fit(X, Y), "built otherwise"),
        (Ridge(0.02).fit(X, Y), LinearRegression().fit(X, Y), "nearly ours"),
        (Ridge().fit(FRAME[["a"]].set_axis(["first"], axis=1), Y), Ridge().fit(FRAME[["a"]], Y), "learned what ours did"),
        (Ridge(2.0).fit(X[:, ::-1], Y), RIDGE, "learned what ours did"),
        (LogisticRegression().fit(X, np.where(Y > 0, "a", "b")), LogisticRegression().fit(X, Y > 0), "learned what ours did"),
        (make_pipeline(StandardScaler(), PCA(1)).fit(X * [1, 9]), PCA(1).fit(StandardScaler().fit_transform(X)), "learned what ours did"),
        (GridSearchCV(Pipeline([("m", SVC())]), {"m": [SVC(C=0.01), SVC(C=10)]}).fit(X, LABELS), by_score(None), "nearly ours"),
        (GridSearchCV(SVC(), {"C": [0.01, 10]}, scoring=["roc_auc", "accuracy"], refit="roc_auc").fit(X, LABELS), by_score("roc_auc"), "nearly ours"),
        (RandomForestClassifier(3, random_state=1).fit(X, LABELS), forest(LABELS), "how it was fitted"),
    ],
)  # fmt: skip
def test_estimators_for_staff(got, expected, words):
    difference = compare(got, expected)
    assert difference.unsure and words in difference.outline


def test_a_model_is_tried_on_the_masters_own_rows():
    def reordered():
        columns = [("k", OneHotEncoder(), ["kind"]), ("n", StandardScaler(), ["b", "a"])]
        steps = Pipeline([("c", ColumnTransformer(columns)), ("r", Ridge())])
        return GridSearchCV(steps, {"r__alpha": np.array([10, 1])}, cv=2).fit(FRAME, Y)

    check = recorded(lambda: search([1.0, 10.0]), namespace={"table": FRAME})
    assert len(check.probes) == 1 and verdict(check, reordered).passed


def test_a_model_of_text_is_tried_on_the_masters_texts_and_never_on_its_code():
    texts = ["sweet red apple", "sour green apple apple", "sweet green pear"]
    known = {"In": ["", "secret = 1  # SOLUTION\n" * 9], "columns": ["age", "crop"], "texts": texts}
    check = recorded(lambda: TfidfVectorizer().fit(texts), namespace=known)
    assert check.probes == [texts]
    assert verdict(check, lambda: TfidfVectorizer().fit(texts[::-1])).passed
    counts = verdict(check, lambda: CountVectorizer().fit(texts))
    assert not counts.passed and not counts.unsure


def test_a_public_check_holds_none_of_the_masters_variables():
    check = recorded(lambda: RIDGE, namespace={"answer": 100 * X}, hidden=False)
    assert all(np.abs(probe).max() < 10 for probe in check.probes)


def test_a_judge_reads_parameters_and_fitted_attributes():
    body = "return None if got.alpha > 1 and got.coef_.shape == (2,) else got.class_name"
    check = recorded(lambda: RIDGE, judge_body=body)
    assert verdict(check, lambda: Lasso(3).fit(X, Y)).passed
    assert verdict(check, lambda: Lasso(1).fit(X, Y)).failure.problem == "Lasso"


def test_a_pipeline_is_shown_by_its_steps():
    assert plain(SCALED).show() == "a Pipeline of StandardScaler(), fitted; Ridge(), fitted"


def test_an_estimator_cannot_be_an_input():
    assert unusable_part(plain({"model": RIDGE}), as_input=True) == "a Ridge"


def test_a_model_of_text_is_tried_on_a_tables_column():
    table = pd.DataFrame({"stars": [1, 5], "text": ["bad bad toaster", "good good good kettle"]})
    known = {"table": table, "words": ["bad", "good"]}
    check = recorded(lambda: CountVectorizer().fit(table.text), namespace=known)
    assert not verdict(check, lambda: CountVectorizer(binary=True).fit(table.text)).passed


def test_members_of_an_ensemble_may_have_been_fitted_before():
    def vote(member):
        return VotingClassifier([("only", member)], voting="soft").fit(X, LABELS)

    assert compare(vote(LogisticRegression().fit(X, LABELS)), vote(LogisticRegression())) is None


@pytest.mark.parametrize(
    "model", [SimpleImputer(), SelectKBest(k=2), KernelDensity(), GaussianMixture(), GraphicalLassoCV()]
)  # fmt: skip
def test_a_model_passes_only_with_the_same_data(model):
    check = recorded(lambda: clone(model).fit(X, LABELS), namespace={"X": X})
    assert verdict(check, lambda: clone(model).fit(X, LABELS)).passed
    assert not verdict(check, lambda: clone(model).fit(X**3, LABELS)).passed


def test_a_selector_may_see_its_columns_in_another_order():
    def model(columns):
        return make_pipeline(SelectKBest(k=1), SVC()).fit(FRAME[columns], LABELS)

    assert compare(model(["b", "a"]), model(["a", "b"])) is None
