svm_subgradient:
  - mutant: "active = (y * (X @ w + b) <= 1)"
    why: At a margin of exactly 1 either slope is a subgradient, and the handout accepts both.
kernel_decision:
  - mutant: "return kernel(Z, X) @ ((alphas / y)) + b"
    why: Dividing by -1 or +1 is the same as multiplying by it.
