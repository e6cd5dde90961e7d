# %% [markdown]
# # Find the faulty pumps
#
# Three sensors watch each pump. Build any model that tells the faulty pumps from the sound ones.
# We fit it on `data/train.csv`, and measure its accuracy on 400 pumps that you do not have.
#
# | Accuracy | Share of the points |
# |---|---|
# | 60% or more | 40% |
# | 80% or more | 70% |
# | 90% or more | all |
#
# You see your accuracy, and your place in the class, when results are published.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

train = pd.read_csv("data/train.csv")

# %%
plt.scatter(train["temperature"], train["vibration"], c=train["faulty"], s=12)
plt.xlabel("Temperature")
plt.ylabel("Vibration")
plt.show()

# %% [markdown]
# ## Your model
#
# The check below your function tries it on part of the training data. That check has no points.


# %%
def fit_and_predict(X, y, X_new):
    """Learn from the readings X and labels y, and return a label, 0 or 1, for each row of X_new.

    X has shape (n, 3), y has shape (n,) and X_new has shape (m, 3). You have ten seconds.
    """

    # BEGIN SOLUTION
    def quadratic(readings):
        z = np.insert((readings - X.mean(axis=0)) / X.std(axis=0), 0, 1, axis=1)
        return np.einsum("ni,nj->nij", z, z).reshape(len(z), -1)

    features = quadratic(X)
    w = np.linalg.lstsq(features, y, rcond=None)[0]
    return (quadratic(X_new) @ w > np.median(features @ w)).astype(int)
    # END SOLUTION


# %% [markdown]
# What did you try, and how did you choose among your models without the held-out pumps?

# %% [markdown]
# **Answer (approach):**
#
# The faulty pumps surround the sound ones, so no straight boundary works. Least squares on the
# products of standardised readings did best on a part of the training data that was set aside.
