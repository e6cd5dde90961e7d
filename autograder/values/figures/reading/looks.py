"""Note the matters of style that a plot has. They count only if the question asks for them."""

from __future__ import annotations

from typing import Any

from ...topics import Topic
from .styles import NO_STYLE, dashes_of


def looks_of(axes: Any, colour_bars: list[Any]) -> list[str]:
    """Return the names of the topics whose style some part of the plot has."""
    artists = [*axes.lines[:200], *axes.collections[:200], *axes.patches[:200]]
    shared = (getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes) for name in "xy")
    found = {
        Topic.DASHES: any(any(dashes_of(artist)) for artist in artists),
        Topic.MARKERS: any(line.get_marker() not in NO_STYLE for line in axes.lines)
        or any(hasattr(collection, "get_sizes") for collection in axes.collections),
        Topic.TRANSPARENCY: any(map(_is_transparent, artists)),
        Topic.EQUAL_ASPECT: axes.get_aspect() in (1, "equal"),
        Topic.SHARED_AXES: any(len(siblings) > 1 for siblings in shared),
        Topic.COLOUR_BAR_LABEL: any(
            bar.get_xlabel() or bar.get_ylabel() or bar.get_title() for bar in colour_bars
        ),
    }
    return [topic.name for topic, is_there in found.items() if is_there]


def _is_transparent(artist: Any) -> bool:
    from matplotlib.colors import to_rgba_array

    if hasattr(artist, "get_facecolor"):
        return bool((to_rgba_array(artist.get_facecolor())[:, 3] < 1).any())
    return artist.get_alpha() not in (None, 1)
