nearest_neighbours:
  - mutant: "squared = np.mean((queries[:, None] - X) ** 2, axis=2)"
    why: Dividing every squared distance by d keeps their order.
fit_logistic:
  - mutant: "for _ in range(13):  # Newton's method"
    why: Newton's method has converged before the twelfth step.
  - mutant: "for _ in range(11):  # Newton's method"
    why: Newton's method has converged before the eleventh step.
