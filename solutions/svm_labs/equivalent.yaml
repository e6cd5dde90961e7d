margin_loss:
  - mutant: "return np.maximum(0, 1 - margins), np.where((margins <= 1), -1.0, 0.0)"
    why: At a margin of exactly 1 the handout accepts any slope from -1 to 0.
fit_penalised:
  - mutant: "pulls = (slopes / y)"
    why: &sign Dividing by -1 or +1 is the same as multiplying by it.
count_support:
  - mutant: "labels = y[(alphas >= 1e-06 * cost)]"
    why: &threshold The handout lets a multiplier exactly on a threshold go either way, as rounding would.
intercept_bounds:
  - mutant: "on_edge = y - K @ ((alphas / y))"
    why: *sign
  - mutant: "above_zero, below_cost = (alphas >= 1e-06 * cost), alphas < (1 - 1e-6) * cost"
    why: *threshold
  - mutant: "above_zero, below_cost = alphas > 1e-6 * cost, (alphas <= (1 - 1e-06) * cost)"
    why: *threshold
improve_pair:
  - mutant: "slope = y[i] - y[j] - (K[i] - K[j]) @ ((alphas / y))"
    why: *sign
smo:
  - mutant: "for _ in range(101 * len(y)):"
    why: &guard The limit on steps is an optional guard against bugs, which a right solver never reaches.
  - mutant: "for _ in range(99 * len(y)):"
    why: *guard
  - mutant: 'pass  # was: raise RuntimeError("SMO did not converge")'
    why: *guard
  - mutant: "if (lower[i] - upper[j] < tol):"
    why: At worst this takes further steps, and the result still meets the KKT conditions.
one_vs_one:
  - mutant: "votes = np.ones((len(K_new), len(labels)))"
    why: One more vote for every class changes no winner.
  - mutant: "high_wins = (K_new[:, rows] @ (alphas * signs) + b > 0)"
    why: A score of exactly 0 may count as either class.
  - mutant: "high_wins = K_new[:, rows] @ ((alphas / signs)) + b >= 0"
    why: *sign
  - mutant: "support[rows] |= (np.asarray(alphas) >= 1e-06 * cost)"
    why: *threshold
cross_validate:
  - mutant: "scores = K[np.ix_(held, rest)] @ ((alphas / y[rest])) + b"
    why: *sign
