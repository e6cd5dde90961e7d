"""Tell a student that their versions are not the assignment's, and record them for staff."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping

from ..code.versions import PYTHON, RECORD_FILE, RECORD_TYPE, describe, differing, versions_here


def version_notice(locked: Mapping[str, str]) -> str:
    """Return what to tell a student whose versions are not the assignment's, or nothing."""
    own = versions_here(locked)
    if not (names := differing(locked, own)):
        return ""
    on_colab = "google.colab" in sys.modules
    if PYTHON in names and not on_colab:
        step = (
            f"make an environment with `conda create -n course python={locked[PYTHON]}`, activate "
            "it, and run `pip install -r requirements.txt`"
        )
    elif names == [PYTHON]:  # Colab's Python cannot be changed
        step = f"use only what Python {locked[PYTHON]} has"
    elif on_colab or "ipykernel" in sys.modules:
        step = "run `%pip install -r requirements.txt` in a new cell, and restart the kernel"
    else:
        step = "run `pip install -r requirements.txt`"
    return (
        f"You have {describe(own, names)}, but your work is graded with {describe(locked, names)}. "
        f"You can go on, but code that works here may fail there. To be safe, {step}."
    )


def show_version_notice(locked: Mapping[str, str]) -> None:
    """Show the notice under the running cell. The notebook then records the versions too."""
    if notice := version_notice(locked):
        from IPython.display import display

        display({"text/plain": notice, RECORD_TYPE: {"versions": versions_here(locked)}}, raw=True)


def record_file(locked: Mapping[str, str], passed: Iterable[str]) -> dict[str, bytes]:
    """Return the hand-in's record. `passed` are the ids of the questions that passed here."""
    record = {"versions": versions_here(locked), "passed": sorted(passed)}
    return {RECORD_FILE: json.dumps(record).encode()}
