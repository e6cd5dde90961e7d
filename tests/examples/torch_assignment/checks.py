import torch

from autograder import check, mistake, question

question("perceptron", name="Perceptron")


def data(rng):
    weights = [rng.normal(size=shape) for shape in ((4, 3), 4, (1, 4), 1)]
    X, y = rng.normal(size=(6, 3)), rng.normal(size=6)
    return dict(weights=[tensor(w) for w in weights], X=tensor(X), y=tensor(y))


def tensor(array):
    return torch.tensor(array, dtype=torch.float32)


def model_with(code, weights):
    model = code.Perceptron(3, 4)
    model.load_state_dict(dict(zip(model.state_dict(), weights)))
    return model


def forward(code, weights, X, y):
    """Perceptron(3, 4), with these weights, on X"""
    return model_with(code, weights)(X)


def backward(code, weights, X, y):
    """gradients(model, X, y)"""
    return code.gradients(model_with(code, weights), X, y)


def descend(code, weights, X, y):
    """train(model, X, y, 20, 0.02), and the weights afterwards"""
    model = model_with(code, weights)
    return {"losses": code.train(model, X, y, 20, 0.02), "weights": model.state_dict()}


for id, experiment in (("perceptron", forward), ("gradients", backward), ("train", descend)):

    @check(id, run=experiment, public=True, rtol=1e-3, atol=1e-4)
    def one_network(rng):
        """One small network"""
        return data(rng)

    @check(id, run=experiment, trials=3, rtol=1e-3, atol=1e-4)
    def other_networks(rng):
        """Other weights and data"""
        return data(rng)


@check("decay", public=True, rtol=1e-3)
def one_matrix(rng):
    """One matrix, which requires gradients"""
    return dict(W=tensor(rng.normal(size=(2, 3))).requires_grad_(), strength=0.5)


@check("decay", trials=3, rtol=1e-3)
def large_matrices(rng):
    """Larger matrices, with some large weights"""
    W = tensor(4 * rng.normal(size=(30, 20))).requires_grad_()
    return dict(W=W, strength=rng.uniform(0.1, 0.9))


mistake(
    "train",
    "never_zeroed",
    replace=("optimiser.zero_grad()", "pass"),
    hint="Gradients add up from one step to the next.",
)
