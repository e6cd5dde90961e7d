"""Record an author's test: run it on the master, and keep what the guard will need."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from autograder.code.statements import Statement
from autograder.course.assignment import Assignment
from autograder.course.author_tests.dependence import Dependence
from autograder.course.author_tests.sites import Site, find_sites
from autograder.course.author_tests.surroundings import Surroundings
from autograder.course.vocabulary import DeclaredCheck
from autograder.judging.author_tests import disagreements, judge_test, size_of
from autograder.records.questions import Check, Observation
from autograder.run.assertions import opaque_part
from autograder.run.author_tests.modules import dotted
from autograder.run.author_tests.notebook_tests import as_in_numpy_1
from autograder.run.author_tests.parsing import LABEL, examples_in, sources_of, trees_of
from autograder.run.author_tests.watching import place_of
from autograder.values.packing import pack, plain, restore

MOST_EVENTS = 50
"""A comparison in a loop is guarded this many times."""
SITE_BYTES = 1_000_000
TEST_BYTES = 4_000_000

_RUNNERS = {"doctest", "unittest", "pytest"}
_STAND_INS = {"gradescope_utils", "nose"}


def record_test(
    entry: DeclaredCheck,
    unrecorded: Check,
    assignment: Assignment,
    namespace: dict[str, Any],
    observe: Callable[[Check], Observation],
) -> Check:
    """Return the check for a declared test. `observe` runs a check in the master's `namespace`."""
    around = Surroundings(assignment, entry.question)
    test, sites = _analysed(entry, around)
    check = dataclasses.replace(unrecorded, asserts=True, in_place=test["style"] == "cell")
    if test.pop("part", False):
        # It earns nothing, and running it too would disturb the whole cell, which follows.
        watch = [_watch(file, site, site.students, 1) for file, site in sites]
        return dataclasses.replace(check, test=test | {"watch": watch})
    test["watch"] = [
        _watch(f, site, site.students | site.masters, MOST_EVENTS) for f, site in sites
    ]
    seen = observe(dataclasses.replace(check, test=test))
    problem = f"{seen.fault.text}\n{seen.fault.frames}" if seen.fault else ""
    if problem := problem or judge_test(check, seen.values[0]).problem:
        if not test["unsolved"]:
            entry.refuse(f"the master fails this test. Mend one of them.\n{problem}")
        return dataclasses.replace(check, test=test | {"watch": []})
    report, test["unsolved"] = seen.values[0], False
    scored = check.in_place and bool(test["out_of"])
    guards = list(_guards(sites, report["events"], namespace, scored))
    test["watch"] = [_watch(f, site, site.students, guard["limit"]) for f, site, guard in guards]
    test["quiet"] = check.in_place and not (test["modules"] or report["stderr"])
    test["metrics"] = list(report["metrics"])
    return dataclasses.replace(check, test=test, facts=[guard for _, _, guard in guards])


def _analysed(
    entry: DeclaredCheck, around: Surroundings
) -> tuple[dict[str, Any], list[tuple[str, Site]]]:
    """Return a test with what its text says about it, and its sites with their files."""
    test, name = dict(entry.test), around.master.path.stem
    try:
        trees = trees_of(test)
    except (SyntaxError, ValueError) as error:
        entry.refuse(f"this test cannot be read ({error}). Mend it.")
    statements = [node for nodes in trees.values() for node in nodes]
    flow = Dependence(statements, around, test["name"] if test["style"] == "function" else "")
    test |= {"uses": _uses(test, flow, around), "libraries": _libraries(test, statements, around)}
    if name in {imported.partition(".")[0] for imported in flow.imports.values()}:
        test["main"] = name
    wants, guarded = _wants(test), trees if test.pop("guard") else {}
    return test, [(f, site) for f in guarded for site in find_sites(trees[f], flow, around, wants)]


def _watch(file: str, site: Site, operands: dict[str, ast.expr], limit: int) -> dict[str, Any]:
    places = {name: list(place_of(node)) for name, node in operands.items()}
    return {"file": file, "place": list(place_of(site.node)), "operands": places, "limit": limit}


def _wants(test: dict[str, Any]) -> dict[int, str]:
    """Return what a doctest's examples must show, by line, where that is a value and no pattern."""
    examples = examples_in(test["source"]) if test["style"] == "doctest" else []
    exact = (e for e in examples if e.want.strip() and not (e.options or e.exc_msg))
    return {example.lineno + 1: as_in_numpy_1(example.want) for example in exact}


def _guards(
    sites: list[tuple[str, Site]], events: list[Any], namespace: dict[str, Any], scored: bool
) -> Iterator[tuple[str, Site, dict[str, Any]]]:
    """Yield the sites whose values are plain data, and which come out the same way outside."""
    spent = 0
    for number, (file, site) in enumerate(sites):
        own = [event for event in events if event[0] == number]
        size = max((len(pack(event)) for event in own), default=0)
        own = own[: SITE_BYTES // (size or 1)]
        if not own or opaque_part(restore(own)) or spent + size * len(own) > TEST_BYTES:
            continue
        guard = _guard(site, own, namespace, scored)
        as_students = [[0, _part(values, site.students), result] for _, values, result in own]
        if not (
            opaque_part(restore(guard["constants"])) or any(disagreements([guard], as_students, 1))
        ):
            spent += size * len(own)
            yield file, site, guard


def _guard(
    site: Site, events: list[Any], namespace: dict[str, Any], scored: bool
) -> dict[str, Any]:
    known = [_part(values, site.masters) for _, values, _ in events]
    if site.kind == "shows":
        known = [values | {"shown": event[2][0]} for values, event in zip(known, events)]
    must_be = site.must_be
    results = {event[2][0] if event[2] and type(event[2][0]) is bool else None for event in events}
    if scored and site.kind == "decides" and must_be is None and len(results) == 1:
        must_be = results.pop()  # full marks need every decision to go the master's way
    return {
        "text": ast.unparse(site.node)[:200],
        "kind": site.kind,
        "must_be": must_be,
        "required": site.required,
        "limit": len(events),
        "size": max(size_of(_part(values, site.students)) for _, values, _ in events),
        "code": site.code,
        "helpers": "\n".join(site.helpers.values()),
        "constants": {name: plain(namespace.get(name, ...)) for name in sorted(site.constants)},
        "from_master": known[:1] if len(set(map(pack, known))) == 1 else known,
    }


def _part(values: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}


def _uses(test: dict[str, Any], flow: Dependence, around: Surroundings) -> list[str]:
    """Return the answers that a test examines: the notebook's names, and those in modules."""
    words = {getattr(node, "id", "") or getattr(node, "attr", "") for node in flow.nodes}
    words |= {flow.imports[word].rpartition(".")[2] for word in words & flow.imports.keys()}
    texts = {str(node.value) for node in flow.nodes if isinstance(node, ast.Constant)}
    in_modules = [n for n in around.module_answers if n.rpartition(".")[2] in words | texts]
    if LABEL not in sources_of(test):
        return around.answers_among(words) + in_modules or around.module_answers
    # A test can also reach a name as `env["name"]`, or by `"name" in globals()`.
    return (
        around.answers_among(flow.free | (texts if words & {"env", "globals"} else set()))
        + in_modules
    )


def _libraries(test: dict[str, Any], nodes: list[ast.stmt], around: Surroundings) -> list[str]:
    own = {part for path in sources_of(test) for part in dotted(path).split(".")}
    own |= {name.partition(".")[0] for name in around.master.modules} | _STAND_INS | {""}
    own |= {path.stem for path in around.master.path.parent.rglob("*.py")}
    imports = {name for node in nodes for name in Statement(node, "", "").imports}
    found = {name for name in imports if name.partition(".")[0] not in own}
    return sorted(found | _RUNNERS & {test["style"]})
