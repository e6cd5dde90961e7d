"""Ordinary libraries give what they give in a plain run. with_libraries.py tries the large ones."""

import pytest

from tests.sandbox.libraries import assert_passed, graded_both_ways

USES = {
    "estimators": """
import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
X = np.random.default_rng(0).normal(size=(40, 3))
forest = RandomForestClassifier(3, n_jobs=-1, random_state=0)
result = [
    KMeans(3).fit(X).labels_.tolist(),
    cross_val_score(forest, X, X[:, 0] > 0, cv=2).tolist(),
]""",
    "database": """
import os, sqlite3, tempfile
with tempfile.TemporaryDirectory() as folder:
    db = sqlite3.connect(os.path.join(folder, "own.db"))
    db.execute("pragma journal_mode = wal")
    with db:
        db.execute("create table t (n)")
        db.executemany("insert into t values (?)", [(1,), (2,)])
    result = db.execute("select sum(n) from t").fetchone()[0]
    db.close()""",
    "pools": """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
rows, fork = [[1, 2], [3]], multiprocessing.get_context("fork")
with fork.Pool(2) as pool, ProcessPoolExecutor(2, fork) as executor:
    result = [pool.map(list.pop, rows), pool.starmap(pow, [(2, 3)]), list(pool.imap(abs, [-1]))]
    result += [list(executor.map(list.pop, rows)), pool.apply_async(list.pop, [rows[0]]).get(), rows]
    result += [type(executor.submit(divmod, 1, 0).exception()).__name__]
    unsent = pool.map_async(lambda x: x, [1])
    unsent.wait()
    result.append(unsent.successful())""",
    "history": "6 * 7\n# %%\nresult = [_, In[-2].strip()]",
    "figures": """
import matplotlib.pyplot as plt
plt.plot([1, 2])
plt.show()
plt.plot([3, 4])
result = [len(plt.gca().lines)]
# %%
result.append(plt.get_fignums())""",
    "printing": """
import pandas as pd
result = [pd.get_option("display.max_columns"), "..." in repr(pd.DataFrame([[10**6] * 15]))]""",
}
IN_JUPYTER = {"history": [42, "6 * 7"], "figures": [1, []], "printing": [20, False], "database": 3}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    allowed = "sklearn", "pandas", "matplotlib"
    return graded_both_ways(tmp_path_factory.mktemp("libraries"), USES, allowed)


@pytest.mark.parametrize("kind", ["ours", "otter"])
@pytest.mark.parametrize("use", USES)
def test_a_use_scores_as_in_a_plain_run(graded, use, kind):
    assert_passed(graded[1][kind], use)


def test_the_plain_run_has_the_habits_of_a_kernel(graded):
    assert {use: graded[0][use] for use in IN_JUPYTER} == IN_JUPYTER
