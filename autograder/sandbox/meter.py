from autograder.run.meter import POLL as POLL
from autograder.run.meter import Meter as Meter
