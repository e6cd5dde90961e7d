# %% [markdown]
# # Measuring errors
#
# Say here what students will build, and the conventions that hold throughout.

# %%
import numpy as np

# %% [markdown]
# ## 1. Root mean squared error
#
# $$\text{RMSE} = \sqrt{\frac{1}{n} \sum_{i=1}^{n} (y_i - \hat y_i)^2}$$
#
# Errors of 1 and 7 give $\sqrt{(1 + 49) / 2} = 5$.


# %%
def rmse(y, predicted):
    """One number. y and predicted are float arrays of shape (n,)."""
    # BEGIN SOLUTION
    return np.sqrt(np.mean((y - predicted) ** 2))
    # END SOLUTION


# %% tags=["explore"]
print(rmse(np.array([0.0, 0.0]), np.array([1.0, 7.0])))

# %% [markdown]
# ### Written question
#
# Why does one very bad prediction raise the RMSE more than it raises the mean absolute error?

# %% [markdown]
# **Answer (outliers):**
#
# Squaring gives a large error far more weight than several small ones of the same total.
