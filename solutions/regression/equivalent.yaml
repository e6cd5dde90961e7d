cubic_spline_kernel:
  - mutant: "return np.where((u <= 1), 2 / 3 - u**2 + u**3 / 2, np.maximum(2 - u, 0) ** 3 / 6)"
    why: The two pieces meet at u = 1, where both give 1/6.
  - mutant: "return np.where(u < 1.01, 2 / 3 - u**2 + u**3 / 2, np.maximum(2 - u, 0) ** 3 / 6)"
    why: Within 0.01 of u = 1 the two pieces differ by less than a millionth.
  - mutant: "return np.where(u < 0.99, 2 / 3 - u**2 + u**3 / 2, np.maximum(2 - u, 0) ** 3 / 6)"
    why: Within 0.01 of u = 1 the two pieces differ by less than a millionth.
