"""Find where an answer breaks one of its question's rules, by reading the student's source.

The rule "loops" forbids `for`, `while`, comprehensions, and the functions that only hide a loop
(`map`, `np.vectorize` and the like). Going over a written-out tuple, as in `for M in (A, B)`, is
not a loop over the data, and recursion is not counted. Any other rule is the name of a function,
method, class or module.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..records.feedback import Diagnosis, Failure
from ..records.questions import Question
from ..records.result import CheckResult, Status
from ..values.display import printable
from .names import COMPREHENSIONS, FUNCTIONS
from .reach import Reached, Walk
from .scopes import LOOPS, TopLevel

NO_LOOPS = "loops"
NO_MUTATION = "mutation"
"""The one rule that is not read from the source: the checks watch the arguments."""
_HIDDEN_LOOPS = (
    *("map", "filter", "functools.reduce", "itertools.starmap", "itertools.accumulate"),
    *("numpy.vectorize", "numpy.frompyfunc", "numpy.apply_along_axis", "numpy.apply_over_axes"),
)


@dataclass(frozen=True)
class BrokenRule:
    """The first line that breaks a rule."""

    rule: str
    found: str
    """What stands on that line, as in 'a `for` loop'."""
    label: str
    line: int
    function: str
    code: str

    @property
    def text(self) -> str:
        """The rule and the place, in a sentence."""
        place = f"{self.label}, line {self.line}" if self.label else f"line {self.line}"
        inside = f", in `{self.function}`" if self.function else ""
        rule = f"This question must be answered without {describe_rule(self.rule)}"
        return printable(f"{rule}, but your code uses {self.found} at {place}{inside}.")

    @property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis("line", self.text, self.code, f"rule: {self.rule}")

    def fail(self, results: Iterable[CheckResult]) -> list[CheckResult]:
        """Return `results` with no score for the checks that had earned any."""
        failure = Failure(self.text, where=f"    {self.code}")
        return [
            CheckResult(r.title, r.hidden, Status.FORBIDDEN, 0.0, failure) if r.score else r
            for r in results
        ]


def describe_rule(rule: str) -> str:
    """Return what a rule forbids, as words that can follow 'without'."""
    return {NO_LOOPS: "loops", NO_MUTATION: "changing its arguments"}.get(rule, f"`{rule}`")


def first_broken_rule(
    question: Question,
    modules: Mapping[str, Sequence[TopLevel]],
    handed_out: Collection[ast.stmt],
    earlier: Mapping[str, Collection[str]],
) -> BrokenRule | None:
    """Return what `find_broken_rule` does, but charge each fault to one question only.

    `earlier` has the rules of each earlier answer, by name. An answer that has the same rule is
    not followed, since its own question pays for it.
    """
    for rule in question.forbid:
        exempt = [name for name, rules in earlier.items() if rule in rules]
        one_rule = replace(question, forbid=[rule])
        if broken := find_broken_rule(one_rule, modules, handed_out, exempt):
            return broken
    return None


def find_broken_rule(
    question: Question,
    modules: Mapping[str, Sequence[TopLevel]],
    handed_out: Iterable[ast.stmt] = (),
    exempt: Collection[str] = (),
) -> BrokenRule | None:
    """Return the first rule that the answer breaks, itself or through the student's helpers.

    `modules` has the statements that ran, in order: the notebook's or script's under "", and each
    of the student's modules under its dotted name. `handed_out` are the statements of the handout,
    whose own loops and calls are not the student's. `exempt` are names that are not followed.
    """
    rules = [rule for rule in question.forbid if rule != NO_MUTATION]
    if not rules:
        return None
    given = _fingerprints(handed_out)
    walk = Walk(modules, exempt, question.variable)
    for reached in walk.reached_by_answer(question):
        for rule in rules:
            found = _loop_in(reached) if rule == NO_LOOPS else _use_of(rule, reached)
            function, origin = reached.place.scope.function, reached.place.origin
            if found and (function, _fingerprint(reached.call or reached.node)) not in given:
                line = getattr(reached.node, "lineno", 1)
                code = "".join(origin.source.split("\n")[line - 1 : line]).strip()
                return BrokenRule(rule, found, origin.label, line, function, printable(code, 160))
    return None


def _loop_in(reached: Reached) -> str:
    """Return words for the loop that a node is, or nothing."""
    node = reached.node
    if reached.place.loading and not reached.names:
        return ""
    if isinstance(node, ast.While):
        return "a `while` loop"
    if isinstance(node, (ast.For, ast.AsyncFor)):
        return "" if _is_written_out(node.iter) else "a `for` loop"
    if isinstance(node, COMPREHENSIONS):
        fixed = all(_is_written_out(clause.iter) for clause in node.generators)
        return "" if fixed else "a comprehension"
    for name in _HIDDEN_LOOPS:
        wraps = name in ("numpy.vectorize", "numpy.frompyfunc")
        if _use_of(name, reached):
            over = reached.call.args[1:] if reached.call and not wraps else []
            runs_once = reached.place.loading and reached.call and not wraps
            if not (runs_once or (over and all(map(_is_written_out, over)))):
                return f"`{name}`, which is a loop in disguise,"
    return ""


def _is_written_out(node: ast.expr) -> bool:
    """Return whether the number of items does not grow with the data: `(A, B)` or `A.shape`."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return not any(isinstance(item, ast.Starred) for item in node.elts)
    return isinstance(node, ast.Attribute) and node.attr == "shape"


def _use_of(rule: str, reached: Reached) -> str:
    """Return the forbidden name in backticks if the node stands for it, or nothing."""
    *owner, last = rule.split(".")
    is_method = len(owner) > 1 and (owner[-1][:1].isupper() or owner[-1] == "ndarray")
    # The type of an object cannot be read from the source, so a method goes by its name.
    if (
        is_method
        and reached.call
        and not reached.names
        and getattr(reached.node, "attr", "") == last
    ):
        return f"`.{last}`"
    starred = {name for name in reached.names if ".*." in name}
    for name in sorted(reached.names):
        plain = name.replace(".*.", ".")
        # After `from library import *`, a module is blamed only if no other can be meant.
        sure = name not in starred or all(_is_inside(other, rule) for other in reached.names)
        if plain in (rule, f"builtins.{rule}") or (
            sure and (_is_inside(plain, rule) or _is_reexport(plain, rule))
        ):
            return f"`{plain.removeprefix('builtins.')}`"
    return ""


def _is_inside(name: str, module: str) -> bool:
    return name.startswith(f"{module}.")


def _is_reexport(name: str, rule: str) -> bool:
    """Return whether they differ as `sklearn.metrics.f` and `sklearn.metrics.pairwise.f` do."""
    shorter, longer = sorted((name.split("."), rule.split(".")), key=len)
    return len(shorter) > 2 and shorter == [*longer[: len(shorter) - 1], longer[-1]]


def _fingerprints(statements: Iterable[ast.stmt]) -> set[tuple[str, str]]:
    """Return each loop, call and name in the statements, with the function that it stands in."""
    found = set()
    pending: list[tuple[ast.AST, str, bool]] = [(node, "", False) for node in statements]
    while pending:
        node, function, called = pending.pop()
        if isinstance(node, (*LOOPS, *COMPREHENSIONS, ast.Call, ast.Attribute, ast.Name)):
            found.add((function, "" if called else _fingerprint(node)))
        function = node.name if isinstance(node, FUNCTIONS) else function
        callee = node.func if isinstance(node, ast.Call) else None
        pending += [(child, function, child is callee) for child in ast.iter_child_nodes(node)]
    return found


def _fingerprint(node: ast.AST) -> str:
    """Return text that is equal for equal code. Students may fill in the body of a given loop."""
    if isinstance(node, (ast.For, ast.AsyncFor)):
        return f"for {ast.dump(node.iter)}"
    return f"while {ast.dump(node.test)}" if isinstance(node, ast.While) else ast.dump(node)
