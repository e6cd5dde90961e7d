"""The large libraries that courses use, against a plain run. `make libraries` runs this file."""

import pytest

from tests.sandbox.libraries import assert_passed, graded_both_ways

POINTS = """
import numpy as np
X = np.random.default_rng(0).normal(size=(60, 3))
y = (X[:, 0] + X[:, 1] ** 2 > 1).astype(int)
def rounded(*values):
    return [np.round(np.asarray(value, float), 4).tolist() for value in values]
"""
USES = {
    "sklearn": """
import joblib
from sklearn import cluster, datasets, decomposition, ensemble, linear_model, manifold, mixture
from sklearn import model_selection, neighbors, neural_network, pipeline, preprocessing, svm, tree
classifiers = [
    linear_model.LogisticRegression(), svm.SVC(), svm.LinearSVC(), tree.DecisionTreeClassifier(),
    neighbors.KNeighborsClassifier(n_jobs=2), neural_network.MLPClassifier(4, max_iter=9),
    ensemble.HistGradientBoostingClassifier(max_iter=5), ensemble.BaggingClassifier(n_jobs=2, random_state=0),
    ensemble.RandomForestClassifier(5, n_jobs=-1),
    model_selection.GridSearchCV(svm.SVC(random_state=0), {"C": [1, 9]}, n_jobs=2),
    pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.SGDClassifier()),
]
clusterers = [cluster.KMeans(3), cluster.DBSCAN(n_jobs=-1), mixture.GaussianMixture(2)]
joblib.dump(classifiers[0].fit(X, y), "model.joblib")
result = rounded(
    *(model.fit(X, y).predict(X) for model in classifiers),
    *(model.fit_predict(X) for model in clusterers),
    model_selection.cross_val_score(svm.SVC(random_state=0), X, y, n_jobs=-1),
    decomposition.PCA(2).fit_transform(X), manifold.TSNE(max_iter=250).fit_transform(X).shape,
    datasets.load_digits().data.sum(), joblib.load("model.joblib").coef_,
)""",
    "scipy": """
from scipy import fft, integrate, io, linalg, optimize, signal, sparse, spatial, stats
io.savemat("points.mat", {"X": X})
result = rounded(
    optimize.minimize(optimize.rosen, [0, 0]).x, optimize.linprog([1, 2], [[-1, -1]], [-1]).x,
    stats.ttest_ind(X[:, 0], X[:, 1]).pvalue, stats.norm.rvs(size=3), linalg.svdvals(X),
    sparse.linalg.spsolve(sparse.csc_matrix(X[:3]), y[:3]), integrate.quad(np.sin, 0, 1)[0],
    abs(fft.fft(X[:, 0], workers=2)), signal.convolve(y, y), io.loadmat("points.mat")["X"],
    spatial.KDTree(X).query(X + 1, workers=2)[1], spatial.ConvexHull(X).volume,
)""",
    "statsmodels": """
import statsmodels.api as sm
import statsmodels.formula.api as smf
table = sm.datasets.longley.load_pandas().data
fitted = smf.ols("TOTEMP ~ GNP + np.log(POP)", table).fit()
result = rounded(
    fitted.rsquared, len(str(fitted.summary())), sm.Logit(y, X).fit().params,
    sm.tsa.ARIMA(X[:, 0], order=(1, 0, 0)).fit().forecast(2),
)""",
    "seaborn": """
import seaborn as sns
sns.set_theme()
axes = sns.histplot(X[:, 0], kde=True)
axes.set_title(r"$\\alpha^2$")
axes.figure.savefig("plot.png"), axes.figure.savefig("plot.pdf")
grid = sns.jointplot(x=X[:, 0], y=X[:, 1], kind="reg")
result = rounded([bar.get_height() for bar in axes.patches], grid.ax_joint.lines[0].get_ydata())""",
    "sympy": """
import sympy
sympy.init_printing()
x = sympy.symbols("x")
slope = sympy.simplify(sympy.diff(sympy.sin(x) ** 2, x))
result = [str(slope), str(sympy.solve(x**2 - 2)), *rounded(sympy.lambdify(x, slope)(X[0]))]""",
    "networkx": """
import networkx as nx
graph = nx.karate_club_graph()
nx.write_gml(graph, "club.gml")
result = rounded(
    nx.shortest_path(graph, 16, 25), nx.betweenness_centrality(graph)[0], len(nx.read_gml("club.gml")),
    nx.pagerank(graph)[0], nx.gnp_random_graph(9, 0.5).size(),
)""",
    "xgboost": """
import xgboost
model = xgboost.XGBClassifier(n_estimators=5, n_jobs=2).fit(X, y)
model.save_model("model.json")
result = rounded(xgboost.Booster(model_file="model.json").predict(xgboost.DMatrix(X)))""",
    "torch": """
import torch
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(1)
points = TensorDataset(torch.tensor(X).float(), torch.tensor(y))
net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Dropout(), torch.nn.Linear(4, 2))
optimizer = torch.optim.Adam(net.parameters())
for inputs, labels in DataLoader(points, 20, shuffle=True, num_workers=2):
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(net(inputs), labels).backward()
    optimizer.step()
torch.save(net.state_dict(), "net.pt")
result = rounded(torch.load("net.pt")["2.bias"].numpy(), torch.cuda.is_available())""",
}
ALSO_NEEDED = {"xgboost": ["sklearn"], "networkx": ["scipy"], "sklearn": ["joblib"]}


@pytest.mark.parametrize("library", USES)
def test_a_library_scores_as_in_a_plain_run(library, tmp_path):
    allowed = library, *ALSO_NEEDED.get(library, ())
    _, results = graded_both_ways(tmp_path, {"use": POINTS + USES[library]}, allowed)
    for result in results.values():
        assert_passed(result, "use")
