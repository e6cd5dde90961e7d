"""scikit-learn estimators, compared by what they do on probe rows and by their settings."""

from .comparing import conform, differ
from .estimator import Estimator
from .probes import collecting_estimators, probes_for, probing

__all__ = ["Estimator", "collecting_estimators", "conform", "differ", "probes_for", "probing"]
