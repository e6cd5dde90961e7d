# %% [markdown]
# # A module, its gradients and a training loop

# %%
import torch
from torch import nn


class Perceptron(nn.Module):
    """Linear, tanh, linear, with one output for each row."""

    def __init__(self, inputs, hidden):
        super().__init__()
        self.first, self.second = nn.Linear(inputs, hidden), nn.Linear(hidden, 1)

    def forward(self, X):
        # BEGIN SOLUTION
        return self.second(torch.tanh(self.first(X))).squeeze(1)
        # END SOLUTION


# %%
def gradients(model, X, y):
    """Return the gradient of the mean squared error for each of the model's parameters."""
    # BEGIN SOLUTION
    return torch.autograd.grad(((model(X) - y) ** 2).mean(), list(model.parameters()))
    # END SOLUTION


# %%
def train(model, X, y, steps, rate):
    """Take steps of gradient descent on the mean squared error. Return the loss before each."""
    # BEGIN SOLUTION
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=rate), []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(model(X), y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
    # END SOLUTION


# %%
def decay(W, strength):
    """Return `strength` times the sum of the squared weights, as a tensor."""
    # BEGIN SOLUTION
    return strength * (W**2).sum()
    # END SOLUTION
