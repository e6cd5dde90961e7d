"""The shortcut: which statements a name seems to need."""

import pytest

from autograder.code.program import Program
from autograder.code.statements import statements_in


def needed(source, at=None):
    """The lines on which the statements that `f` needs begin."""
    program = Program(statements_in(source, ""), {"f"})
    return sorted(program.statements[index].line for index in program.needs("f", at=at).indices)


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("import np, pd\nX = pd.read()\ndef f(X): return np.sum(X)\nf(X)", [1, 3]),
        ("def f(): return 1\ndef f(): return 2", [2]),
        ("def f(): pass\nf = f()\nf = 3\nfrom lib import f", [1]),
        ("def f(): pass\nf = wrap(f)\nf.cache = {}", [1, 2, 3]),
        ("import np\nnp = 30\nrange = 5\ndef f(): return np.array(range(2))", [1, 4]),
        ("T = 1\nT = {}\nT[0] = 1\nprint(T)\ndef f(): return T", [2, 3, 5]),
        ("def f(): return K\nK = 2", [1, 2]),
        ("K = 1\ndef f(): return K\ndef train(): pass\nK = train()", [1, 2]),
        ("def init():\n    global K\n    K = 1\ninit()\ndef f(): return K", [1, 4, 5]),
        ("for i in range(10**9): pass\nL = []\nfor i in range(2): L.append(i)\ndef f(): return L", [2, 3, 4]),
    ],
)  # fmt: skip
def test_needs(source, lines):
    assert needed(source) == lines


def test_a_constant_has_the_value_that_it_had_at_the_check_cell():
    source = "c = 1\ndef f(): return c\nc = 2\nc = 3"
    assert (needed(source, at=2), needed(source, at=3), needed(source)) == ([1, 2], [2, 3], [2, 4])


def test_a_given_name_needs_nothing():
    program = Program(statements_in("def g(): pass\ndef f(): return g()", ""))
    assert program.needs("f", frozenset("g")).indices == {1}


@pytest.mark.parametrize("line", ["T[{}] = 1", "T = T + {}", "f.a{} = T", "if c: T = {}"])
def test_planning_is_linear(line, monkeypatch):
    """Counted in statements visited, not in seconds."""
    visits, real = [], Program._sources

    def counted(*arguments, **options):
        visits.extend(found := real(*arguments, **options))
        return found

    monkeypatch.setattr(Program, "_sources", counted)
    lines = ["T = {}", "def f(): return T", *map(line.format, range(1000))]
    assert len(needed("\n".join(lines))) == 1002
    assert len(visits) < 4000
