"""Model-written answers for the benchmark's classes: right ones in several styles, and slips."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answers:
    """What a class writes in one assignment's solution blocks."""

    right: list[list[str]]
    """For each block, in order: the other ways to write it. The reference's is used too."""
    slips: list[tuple[int, str]]
    """A block's number, and a wrong way to write it."""
    scratch: list[str]
    """Cells that students leave behind. `{n}` is the student's number."""


SVM = Answers(
    right=[
        [
            "return np.clip(1 - y * scores, 0, None).sum()",
            "margins = 1 - y * scores\nreturn margins[margins > 0].sum()",
            "total = 0\nfor label, score in zip(y, scores):\n"
            "    total += max(0, 1 - label * score)\nreturn total",
        ],
        [
            "return np.linalg.norm(w) ** 2 / 2 + cost * hinge_loss(y, X.dot(w) + b)",
            "losses = np.maximum(0, 1 - y * (X @ w + b))\n"
            "return np.sum(w**2) / 2 + np.sum(cost * losses)",
        ],
        [
            "signs = np.where(y * (X @ w + b) < 1, y, 0)\n"
            "return w - X.T @ (cost * signs), -cost * signs.sum()",
            "g_w, g_b = w.astype(float), 0.0\nfor x, label in zip(X, y):\n"
            "    if label * (x @ w + b) < 1:\n        g_w = g_w - cost * label * x\n"
            "        g_b -= cost * label\nreturn g_w, g_b",
        ],
        [
            "w, b = np.zeros(len(X[0])), 0\nfor t in range(steps):\n"
            "    g = svm_subgradient(w, b, X, y, cost)\n"
            "    w -= rate * g[0] / (t + 1) ** 0.5\n    b -= rate * g[1] / (t + 1) ** 0.5\n"
            "return w, b",
        ],
        [
            "return np.einsum('ik,jk->ij', A, B)",
            "return np.array([[np.sum(a * b) for b in B] for a in A])",
        ],
        [
            "return np.power(linear_kernel(A, B) + 1, degree)",
            "K = np.ones((len(A), len(B)))\nfor _ in range(degree):\n"
            "    K *= 1 + np.dot(A, B.T)\nreturn K",
        ],
        [
            "squared = (A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T\n"
            "return np.exp(-gamma * squared)",
            "return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2) ** 2)",
            "from scipy.spatial.distance import cdist\n"
            "return np.exp(-gamma * cdist(A, B, 'sqeuclidean'))",
            "K = np.zeros((len(A), len(B)))\nfor i, a in enumerate(A):\n"
            "    K[i] = np.exp(-gamma * ((B - a) ** 2).sum(axis=1))\nreturn K",
        ],
        ["return np.tanh(offset + linear_kernel(gamma * A, B))"],
        [
            "return (kernel(Z, X) * alphas * y).sum(axis=1) + b",
            "K = kernel(Z, X)\nreturn np.array([b + np.sum(alphas * y * row) for row in K])",
        ],
        [
            "self.labels_ = np.array(sorted(set(y)))\nself.models_ = [\n"
            "    self.make_classifier().fit(X, 2 * (y == k) - 1) for k in self.labels_\n]\n"
            "return self",
        ],
        ["return np.array([m.decision_function(X) for m in self.models_]).T"],
        ["return np.take(self.labels_, self.decision_function(X).argmax(1))"],
    ],
    slips=[
        (0, "return np.mean(np.maximum(0, 1 - y * scores))"),
        (6, "return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))"),
        (5, "return (2 + A @ B.T) ** degree"),
        (1, "return w @ w + cost * hinge_loss(y, X @ w + b)"),
        (8, "return kernel(Z, X) @ alphas + b"),
        (7, "return np.tanh(gamma * (A @ B.T) - offset)"),
        (11, "return np.argmax(self.decision_function(X), axis=1)"),
        (4, "return A @ B"),
    ],
    scratch=[
        "trial = np.random.default_rng({n}).normal(size=(200, 4))\ntrial.mean(axis=0)",
        "for width in (0.1, 1, {n}):\n    print(rbf_kernel(trial, trial, width).mean())",
        "print(hinge_loss(np.sign(trial[:, 0]), trial[:, 1]))\nprint(not_defined_{n})",
    ],
)

_LABELS = "\nplt.xlabel('{}')\nplt.ylabel('mpg')"
LAB = Answers(
    right=[
        [
            "by_maker = cars.pivot_table(index='maker', values='mpg')['mpg']",
            "groups = cars.groupby('maker').mpg\nby_maker = groups.sum() / groups.count()",
        ],
        [
            "return table[table.mpg >= least_mpg][['name', 'mpg']]",
            "return table.query('mpg >= @least_mpg')[['name', 'mpg']].reset_index(drop=True)",
        ],
        ["return table.groupby(['cylinders', 'maker']).mpg.mean().unstack()"],
        [
            "table.plot.scatter('weight', 'mpg', color='grey')",
            "_, ax = plt.subplots(figsize=(8, 5))\nax.scatter(table.weight, table.mpg, s=12)\n"
            "ax.set(xlabel='Weight', ylabel='MPG', title='Cars')\nplt.show()",
        ],
        [
            "table.groupby('model_year').mpg.mean().plot.bar(ylabel='mpg')",
            "means = table.groupby('model_year').mpg.mean()\n"
            "plt.bar(means.index.astype(str), means.values)" + _LABELS.format("year"),
        ],
        ["model = LinearRegression()\nmodel.fit(train[features], train.mpg)"],
        [
            "from sklearn.metrics import mean_squared_error\n"
            "test_rmse = mean_squared_error(test.mpg, model.predict(test[features])) ** 0.5",
        ],
        ["slope = 'b'"],
        ["overfitting = {'D', 'A'}"],
        [],
    ],
    slips=[
        (0, "by_maker = cars.groupby('maker').mpg.median()"),
        (6, "test_rmse = np.sqrt(np.mean((train.mpg - model.predict(train[features])) ** 2))"),
        (1, "return table[table.mpg > least_mpg][['name', 'mpg']]"),
        (3, "plt.scatter(table.mpg, table.weight)" + _LABELS.format("weight")),
        (7, "slope = 'C'"),
        (4, "table.groupby('model_year').mpg.sum().plot.bar(ylabel='mpg')"),
    ],
    scratch=["cars.describe()", "cars.sample(5, random_state={n})", "print(not_defined_{n})"],
)
