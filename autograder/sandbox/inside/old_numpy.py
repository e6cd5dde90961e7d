from autograder.run.old_numpy import install as install
from autograder.run.old_numpy import watch as watch
