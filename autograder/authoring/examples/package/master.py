# %% [markdown]
# # A two-layer network
#
# You write your answers in the files under `hw/`, and this notebook checks them.
#
# **No loops.** Use whole-array operations: no `for`, `while` or comprehension in your answers or
# in helpers that they call.

# %%
import matplotlib.pyplot as plt
import numpy as np
from hw import layers, network, tools
from hw.classifiers import softmax

# %% [markdown]
# ## 1. Layers
#
# In `hw/layers.py`, write `affine_forward`, which computes $XW + b$, and `affine_backward`, which
# takes the gradient back through it.

# %% [markdown]
# In the same file, write `relu_forward` and `relu_backward`.

# %% [markdown]
# A gradient check compares your formula with the slope that small steps measure. The difference
# below should be under `1e-7`.

# %% tags=["explore"]
X, W, upstream = np.random.default_rng(0).normal(size=(3, 4, 4))
measured = tools.numerical_gradient(lambda V: np.sum(upstream * layers.affine_forward(X, V, 0)), W)
print(np.abs(layers.affine_backward(upstream, X, W)[1] - measured).max())

# %% [markdown]
# ## 2. Softmax
#
# In `hw/classifiers/softmax.py`, write `loss`. For scores $s$ and labels $y$, it is
#
# $$L = -\frac{1}{n} \sum_i \log \frac{e^{s_{i y_i}}}{\sum_j e^{s_{ij}}}.$$
#
# With equal scores for three classes, that is $\log 3 \approx 1.0986$.

# %% tags=["explore"]
print(softmax.loss(np.zeros((2, 3)), np.array([0, 2]))[0])

# %% [markdown]
# ## 3. The network
#
# In `hw/network.py`, put the layers together in `loss_and_gradients`.

# %% [markdown]
# Now it can learn a rule that no straight line can: whether two numbers have the same sign.

# %% tags=["explore"]
rng = np.random.default_rng(0)
points = rng.normal(size=(200, 2))
labels = (points[:, 0] * points[:, 1] > 0).astype(int)
params, history = tools.initial_params(2, 16, 2, rng), []
for _ in range(300):
    value, gradients = network.loss_and_gradients(params, points, labels, 1e-3)
    params = {name: params[name] - 0.5 * gradients[name] for name in params}
    history.append(value)
plt.plot(history)
plt.xlabel("Step")
plt.ylabel("Loss")
plt.show()
