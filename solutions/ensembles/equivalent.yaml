best_split:
  - mutant: "gain = information_gain(y, (column < threshold), impurity)"
    why: A midpoint between distinct values equals no value, so the two sides are the same.
  - mutant: "gain = information_gain(y, (column >= threshold), impurity)"
    why: This swaps the two sides, and the gain treats them alike.
  - mutant: "if (gain >= best_gain):"
    why: This keeps the last of the tied splits, and the handout accepts any of them.
