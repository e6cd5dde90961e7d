"""What the library calls in a test do: compare, compute, or depend on where they run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.importing.lifting.syntax import called_name, walk

_ASSERTION = re.compile(r"assert(_\w*|[A-Z]\w*)")
_COMPARING = {
    *("allclose", "isclose", "array_equal", "array_equiv", "equal", "not_equal", "approx"),
    *("equals", "eq", "ne", "lt", "le", "gt", "ge", "between", "isin", "in1d", "compare"),
    *("issubset", "issuperset", "isdisjoint", "startswith", "endswith", "all", "any"),
    *("__eq__", "__contains__", "is_true", "is_false", "is_instance", "is_type"),
}

# These draw random numbers, touch files or depend on the process, so they belong in the sandbox.
_ENVIRONMENT = re.compile(
    r"(os|sys|io|pathlib|glob|shutil|tempfile|time|timeit|inspect|importlib|subprocess|pickle"
    r"|joblib|sqlite3|contextlib|warnings|logging|builtins|matplotlib|pylab|seaborn|IPython"
    r"|requests|urllib|mock|unittest\.mock|torch\.optim|torch\.nn(?!\.functional))(\..*)?"
    r"|(.*\.)?(random|datasets|rvs|rand\w*|\w*seed|read_\w+|load\w*|save\w*|from(file|regex)"
    r"|genfromtxt|memmap|set_(\w*options?|default\w*)|seterr|eval|now|today|shuffle"
    r"|train_test_split|shares_memory|may_share_memory)(\..*)?"
)
ENVIRONMENT_BUILTINS = {"open", "eval", "exec", "compile", "input", "id", "__import__", "__file__"}

# Only these may be given a student's values outside the sandbox: they never run text as code.
_TRUSTED = re.compile(
    r"(numpy|scipy|pandas|math|cmath|statistics|fractions|decimal|collections|itertools|functools"
    r"|operator|copy|re|string|hashlib|base64|json|unittest|pytest|torch|sklearn\.metrics)(\..*)?"
)


@dataclass
class Imports:
    """The library imports that a test can see."""

    targets: dict[str, str] = field(default_factory=dict)
    """For each name, the dotted path that it stands for."""
    lines: dict[str, str] = field(default_factory=dict)
    """For each name, the statements that import it."""
    starred: list[str] = field(default_factory=list)
    """Modules that were imported with `*`."""

    def add(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.Import):
                line, target = (
                    ast.unparse(ast.Import([alias])),
                    alias.name if alias.asname else name,
                )
                # `import a.b` adds to what `import a` and `import a.c` gave.
                same = self.targets.get(name) == target
                earlier = self.lines[name].split("\n") if same else []
                self.targets[name] = target
                self.lines[name] = "\n".join(dict.fromkeys([*earlier, line]))
            elif name == "*":
                self.starred.append(node.module or "")
            else:
                self.targets[name] = f"{node.module}.{alias.name}"
                self.lines[name] = ast.unparse(ast.ImportFrom(node.module, [alias], 0))

    def add_line(self, line: str) -> None:
        self.add(ast.parse(line).body[0])  # type: ignore[arg-type]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.targets.pop(name, None)
            self.lines.pop(name, None)

    def path_of(self, node: ast.AST) -> str:
        """Return `numpy.linalg.norm` for `np.linalg.norm`, and "" if no import explains it."""
        if isinstance(node, ast.Attribute):
            base = self.path_of(node.value)
            return base and f"{base}.{node.attr}"
        return self.targets.get(node.id, "") if isinstance(node, ast.Name) else ""


def depends_on_environment(path: str) -> bool:
    return bool(_ENVIRONMENT.fullmatch(path))


def is_trusted(path: str) -> bool:
    return bool(_TRUSTED.fullmatch(path))


def is_assertion_name(name: str) -> bool:
    return bool(_ASSERTION.fullmatch(name))


def is_assertion(node: ast.AST) -> bool:
    return isinstance(node, (ast.Assert, ast.Raise)) or is_assertion_name(called_name(node))


def has_assertion(nodes: ast.AST | Iterable[ast.AST]) -> bool:
    return any(map(is_assertion, walk(nodes)))


def is_comparing_name(name: str) -> bool:
    return name in _COMPARING or is_assertion_name(name)


def is_comparison(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) or is_comparing_name(called_name(node))


def has_comparison(nodes: ast.AST | Iterable[ast.AST], differences: bool = False) -> bool:
    """With `differences`, subtraction counts too, as in `abs(got - expected)`."""
    return any(is_comparison(n) or (differences and isinstance(n, ast.Sub)) for n in walk(nodes))
