"""Every system that we know. To add one, subclass System in a new file here, and list it."""

from __future__ import annotations

from autograder.lms.common.system import System
from autograder.lms.systems.blackboard import Blackboard
from autograder.lms.systems.brightspace import Brightspace
from autograder.lms.systems.canvas.system import Canvas
from autograder.lms.systems.git import Git
from autograder.lms.systems.gradescope.system import Gradescope
from autograder.lms.systems.moodle.system import Moodle
from autograder.lms.systems.nbgrader import Nbgrader

# A download is tried on each in turn, so those with the most distinctive names come first.
SYSTEMS = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas(), Nbgrader(), Git())


def system_named(name: str) -> System:
    """Return the system of a Download or a Gradebook."""
    return next((system for system in SYSTEMS if system.name == name), System())
