"""What a child can do, what it starts with, and what the grader learns when it gives no reply."""

import json
import sys
from pathlib import Path

import pytest

from autograder.code.plan import Plan
from autograder.code.statements import statements_in
from autograder.run.process import Stopped
from autograder.sandbox.policy import Policy
from autograder.sandbox.preload import import_stages
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.scratch import furnish
from autograder.scoring.key import ScoringKey, TimeLimits
from autograder.scoring.requests import load_request
from tests.sandbox.habits import DATA, QUICK

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="children are forked on Linux")
ALLOWED = ("numpy", "sklearn", "IPython")
KEY = ScoringKey("cells", [], {}, TimeLimits({}, {}, 60, 60, 60))


@pytest.fixture(scope="module")
def sandbox():
    policy = Policy(ALLOWED, 200, 64)
    with Sandbox(policy, DATA) as sandbox:
        yield sandbox


def plan_of(code):
    statements = statements_in(code, "cell 1")
    return Plan(statements, [code] + [""] * len(statements), True, False)


def run(session, code, seconds=60):
    """Run a cell, and return its errors."""
    plan = plan_of(code)
    session.sources = plan.sources
    session.send(load_request(plan, 0, len(plan.statements), (), KEY))
    return "".join(text for _, _, text in session.receive(seconds, 1000)[0])


def result_of(session, code):
    assert run(session, f"{code}\nimport json\nopen('out', 'w').write(json.dumps(result))") == ""
    return json.loads(Path(session.scratch.path, "out").read_text())


@pytest.mark.parametrize("name", QUICK)
def test_ordinary_code_gives_what_plain_python_gives(sandbox, name, tmp_path, monkeypatch):
    furnish(DATA, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(QUICK[name].replace("n_jobs=-1", "n_jobs=1"), plain := {})
    session = sandbox.open(plan_of(QUICK[name]).libraries)
    assert result_of(session, QUICK[name]) == plain["result"]
    assert session.refusals == []
    look = "import os\nresult = os.listdir(), os.listdir('data'), open('data/table.csv').read()"
    untouched = [["data"], ["table.csv"], DATA["data/table.csv"].decode()]
    assert result_of(sandbox.open(), look) == untouched


def test_a_child_starts_with_its_own_libraries_whoever_came_before(sandbox):
    look = "import sys\nresult = [m in sys.modules for m in ('sklearn', 'sklearn.ensemble')]"
    assert result_of(sandbox.open(["sklearn.ensemble"]), look) == [True, True]
    assert result_of(sandbox.open(["sklearn"]), look) == [True, False]
    assert result_of(sandbox.open(["numpy"]), look) == [False, False]


def test_a_child_of_a_later_server_inherits_no_file_thread_or_randomness(sandbox):
    look = """
import os, random, threading, numpy
def is_open(number):
    try: return bool(os.fstat(number))
    except OSError: return False
result = sum(map(is_open, range(256))), threading.active_count(), random.random(), numpy.random.rand()
"""
    first = result_of(sandbox.open(), look)
    assert first[:2] == [4, 1]
    assert result_of(sandbox.open(["sklearn.ensemble"]), look) == first


def test_a_server_that_has_drawn_a_figure_is_kept_and_shows_no_trace_of_it():
    policy = Policy(None, 200, 64)
    look = "import sys\nresult = sys.modules['matplotlib.pyplot'].get_fignums()"
    with Sandbox(policy, {}) as sandbox:
        assert result_of(sandbox.open(["pandas", "matplotlib"]), look) == []


def test_only_public_modules_of_allowed_libraries_are_preloaded():
    asked = ["sklearn.cluster.KMeans", "sklearn.tests.x", "sklearn._config", "pandas", "numpy.f2py"]
    asked += ["sklearn./etc", "sklearn..", "os", "", "autograder.course", "matplotlib"]
    assert import_stages(asked, ALLOWED) == (("sklearn",), ("sklearn.cluster",))
    assert import_stages(asked, None) == (
        *[("pandas",), ("matplotlib.pyplot",), ("sklearn",)],
        ("sklearn.cluster",),
    )


def test_pyplot_is_preloaded_for_a_function_that_draws_a_table_which_it_is_given():
    assert plan_of("def draw(table): table.plot.bar()").libraries == ["matplotlib.pyplot"]
    assert plan_of("def count(table): return table.history").libraries == []


def test_a_banned_library_looks_uninstalled_and_own_modules_import(sandbox):
    code = "open('mine.py', 'w').write('N = 3')\nimport importlib.util, mine\n"
    code += "result = [importlib.util.find_spec('pandas'), mine.N]"
    session = sandbox.open(["pandas"])
    assert result_of(session, code) == [None, 3]
    assert session.refusals == []


def test_the_list_of_loaded_libraries_opens_nothing_else(sandbox):
    session = sandbox.open()
    assert "numpy" in result_of(session, "result = open('/proc/self/maps').read()")
    for name in ("self/environ", "self/mem", f"{session.pid}/environ"):
        assert "PermissionError" in run(session, f"open('/proc/{name}', 'rb')")


@pytest.mark.parametrize(
    "code, refusals",
    [
        ("open(OUTSIDE + '/secret')", ["reading OUTSIDE/secret"]),
        ("import io; io.open(OUTSIDE + '/new', 'w')", ["writing OUTSIDE/new"]),
        ("import os; os.listdir(OUTSIDE)", ["listing OUTSIDE"]),
        ("import socket; socket.socket()", ["using the network"]),
        ("import multiprocessing; multiprocessing.Process().start()", ["starting a process"]),
        ("import pandas", ["importing pandas"]),
        ("open(OUTSIDE + '/absent')", []),
    ],
)
def test_a_refusal_is_reported_even_if_its_error_is_swallowed(sandbox, code, refusals, tmp_path):
    (tmp_path / "secret").touch()
    session = sandbox.open()
    swallowed = (
        f"OUTSIDE = '{tmp_path}'\ntry:\n    {code}\nexcept Exception:\n    result = 'failed'"
    )
    assert result_of(session, swallowed) == "failed"
    assert session.refusals == [text.replace("OUTSIDE", str(tmp_path)) for text in refusals]


def test_a_cell_runs_as_in_a_kernel(sandbox):
    session = sandbox.open()
    run(session, "6 * 7")
    assert result_of(session, "result = [_, In[1], Out[1]]") == [42, "6 * 7", 42]


@pytest.mark.parametrize(
    "line, kind, words",
    [
        ("__import__('ctypes').string_at(0)", "crash", "segmentation fault"),
        ("sum(__import__('itertools').repeat(0))", "timeout", "still running"),
        ("while True: pass", "timeout", "still running"),
    ],
)
def test_a_stop_names_the_students_line(sandbox, line, kind, words):
    with pytest.raises(Stopped) as caught:
        run(sandbox.open(), f"def f():\n    {line}\nf()", 0.3)
    fault = caught.value.fault
    assert (fault.kind, words in fault.text) == (kind, True)
    assert fault.frames.endswith(f"cell 1, line 2, in f\n    {line}")


def test_a_child_waits_while_another_runs_only_if_allowed_small_and_without_files(sandbox):
    def child(code, may_wait):
        session = sandbox.open()
        session.may_wait = may_wait
        run(session, code)
        return session

    waiting, secret = child("kept = 1", True), child("kept = 2", False)
    with_file = child("open('note', 'w').close()", True)
    large = child("kept = b'x' * 10**8", True)
    last = sandbox.open()
    assert Path(f"/proc/{waiting.pid}/stat").read_text().split()[2] == "T"
    assert result_of(last, "import os\nresult = os.listdir()") == ["data"]
    assert [sandbox.resume(session) for session in (secret, with_file, large)] == [False] * 3
    assert sandbox.resume(waiting)
    assert not last.alive
    assert result_of(waiting, "import os\nresult = kept, os.listdir()") == [1, ["data"]]


def test_a_server_is_kept_while_its_child_waits(sandbox, monkeypatch):
    monkeypatch.setattr("autograder.sandbox.servers.MAX_SERVERS", 0)
    waiting = sandbox.open(["IPython"])
    waiting.may_wait = True
    run(waiting, "result = 1")
    sandbox.open()
    assert sandbox.resume(waiting)
    assert result_of(waiting, "") == 1


def frozen_after(sandbox, code):
    frozen = sandbox.open_to_freeze()
    if not frozen:
        pytest.skip("frozen processes need Landlock and seccomp")
    run(frozen.session, code)
    return frozen if frozen.freeze() else None


def test_copies_of_a_frozen_process_are_alike_and_share_nothing(sandbox):
    shared = "import os, random, numpy\nrows = open('data/table.csv').readlines()\nrandom.random()"
    own = "rows.pop()\nresult = len(rows), os.listdir(), random.random(), numpy.random.rand()"
    frozen = frozen_after(sandbox, shared)
    alone = result_of(sandbox.open(), f"{shared}\n{own}")
    assert alone[:2] == [4, ["data"]]
    assert [result_of(sandbox.open_copy(frozen), own) for _ in range(2)] == [alone, alone]
    assert frozen.opened == {"data/table.csv"}

    copy = sandbox.open_copy(frozen)
    assert result_of(copy, "import ctypes\nresult = ctypes.CDLL(None).fork()") == -1
    assert "PermissionError" in run(copy, "os.kill(os.getppid(), 0)")
    with pytest.raises(Stopped) as caught:
        run(copy, "ctypes.string_at(0)")
    assert "segmentation fault" in caught.value.fault.text
    assert result_of(sandbox.open_copy(frozen), own) == alone
    sandbox.end_session()
    assert Path(f"/proc/{frozen.session.pid}/stat").read_text().split()[2] == "T"


@pytest.mark.parametrize(
    "code",
    [
        "open('data/note', 'w').close()",
        "file = open('data/table.csv')",
        "import mmap\nshared = mmap.mmap(-1, 10)",
        "import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()",
        "import os\nos.fork()",
    ],
)
def test_code_that_leaves_more_than_memory_behind_is_not_shared(sandbox, code):
    assert frozen_after(sandbox, code) is None
    assert result_of(sandbox.open(), "import os\nresult = os.listdir('data')") == ["table.csv"]


def test_a_frozen_process_cannot_fork_unasked(sandbox):
    frozen = sandbox.open_to_freeze() or pytest.skip("frozen processes need Landlock and seccomp")
    assert result_of(frozen.session, "import ctypes\nresult = ctypes.CDLL(None).fork()") == -1
    frozen.close()
