"""matplotlib figures, judged by what they show, whichever calls drew them."""

from .drawing import call_and_catch_figures
from .figure import Figure, figures_in, pictures_in, taking_pictures
from .plot import Plot

__all__ = [
    "Figure",
    "Plot",
    "call_and_catch_figures",
    "figures_in",
    "pictures_in",
    "taking_pictures",
]
