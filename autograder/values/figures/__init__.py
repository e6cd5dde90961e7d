"""matplotlib figures, judged by their marks in data space, whichever calls drew them."""

from .comparison.figures import conform, differ, differ_beside_value
from .drawing import call_and_catch_figures
from .figure import Drawn, Figure, figures_in, pictures_in, taking_pictures

__all__ = [
    "Drawn",
    "Figure",
    "call_and_catch_figures",
    "conform",
    "differ",
    "differ_beside_value",
    "figures_in",
    "pictures_in",
    "taking_pictures",
]
