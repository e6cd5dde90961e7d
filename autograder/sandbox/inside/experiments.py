"""TEMPORARY: use autograder.run.responder."""

from autograder.run.responder import Responder

ExperimentRunner = Responder
