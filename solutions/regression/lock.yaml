# What regression is graded with. `autograder lock regression` takes it afresh.
version: 1
python: '3.11'
libraries:
  matplotlib: 3.11.2
  numpy: 2.4.6
  pandas: 3.1.2
dependencies:
  contourpy: 1.3.3
  cycler: 0.12.1
  fonttools: 4.69.1
  kiwisolver: 1.5.1
  packaging: '26.4'
  pillow: 13.0.0
  pyparsing: 3.3.4
  python-dateutil: 4.0.0
  tzdata: '2026.6'
also_for_python:
- '3.12'
- '3.13'
- '3.14'
