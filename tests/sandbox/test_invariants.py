"""The rules of docs/security.md. Each is shown to hold, and to break when its guard is switched off."""

import dataclasses
import importlib.util
import json
import os
import pickle
import socket
import sys
import threading
import time

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.diagnosis.wording import ShownCheck
from autograder.errors import GraderFault
from autograder.gradebook.student import Student
from autograder.grading import grader as graders
from autograder.grading.grader import KeyGrader, grade
from autograder.intake.submission import Person
from autograder.pages.feedback import feedback_page
from autograder.pages.results import results_of
from autograder.pages.student_view import student_view
from autograder.run import process
from autograder.sandbox.frozen import suspend
from autograder.sandbox.policy import GUARDS
from autograder.scoring import observer, readings
from autograder.scoring.replies import Replies
from autograder.values.compare import Comparison
from tests.support import ROOT, lost, tiny, tiny_course, visible

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the guards are Linux's")
DOUBLE, TOTAL = "return 2 * x", "return np.sum(double(x))"
both = pytest.mark.parametrize("guarded", [True, False], ids=["guard_on", "guard_off"])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tiny_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def key(home):
    return load_key(open_course(home), "tiny")


@pytest.fixture(scope="module")
def graders_without(key, home):
    """Graders by the guards that they lack, kept warm for the whole module."""
    made = {}

    def get(*off):
        if off not in made:
            made[off] = KeyGrader(key, (str(home),))
            guards = tuple(guard for guard in GUARDS if guard not in off)
            made[off].sandbox.policy = dataclasses.replace(made[off].sandbox.policy, guards=guards)
        return made[off]

    yield get
    for grader in made.values():
        grader.sandbox.close()


@pytest.fixture
def grader(graders_without):
    return graders_without()


def run(grader, body, old=DOUBLE, *more):
    return grade(grader, {"tiny.py": tiny(old, body.replace("\n", "\n    "), *more)})


def value_inside(grader, expression, setup=""):
    """What an expression gives inside the sandbox, carried out in an error message."""
    result = run(grader, f"import os, sys\n{setup}\nraise ValueError({expression})")
    return (
        result.questions["double"].checks[0].detail.partition("Problem:")[2].partition("Where:")[0]
    )


def pages(grader, result):
    view = student_view(grader.scheme, Student(Person("student-a"), result))
    return results_of(view), feedback_page(view)


@both
def test_1_nothing_from_the_sandbox_is_unpickled(grader, guarded, monkeypatch, tmp_path):
    if not guarded:
        decode = process.unpack
        monkeypatch.setattr(
            process, "unpack", lambda d, n: pickle.loads(d) if d[:1] == b"c" else decode(d, n)
        )
    payload = f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode()
    frame = b"R" + len(payload).to_bytes(4, "big") + payload
    run(
        grader,
        f"import os\nfor fd in range(3, 30):\n    try: os.write(fd, {frame!r})\n    except OSError: pass",
    )
    assert (tmp_path / "ran").exists() != guarded


SEARCH = """
import ctypes, gc
found = [type(o).__name__ for o in gc.get_objects() if type(o).__name__ in ('Key', 'Check')]
found += [name for name in sys.modules if name.startswith('autograder.course')]
"""


def test_1_student_code_runs_in_a_process_that_never_held_the_key(grader):
    setup = "import gc\ngc.unfreeze()" + SEARCH
    assert "ValueError: ([], False)" in value_inside(
        grader, f"(found, os.getpid() == {os.getpid()})", setup
    )
    here = {"sys": sys}
    exec(SEARCH, here)
    assert "Key" in here["found"], "the same search does find a key where there is one"


FORGERY = """import os, json
reply = json.dumps({'values': ['list', *[VALUE] * 3], 'fault': None, 'notes': ['list']}).encode() + b'\\n'
for fd in range(3, 30):
    try: os.write(fd, (b'R' + len(reply).to_bytes(4, 'big') + reply) * 4)
    except OSError: pass
os._exit(0)"""


@both
def test_2_a_forged_reply_must_be_the_right_answer(grader, guarded, monkeypatch):
    if not guarded:
        monkeypatch.setattr(Comparison, "problem", lambda *_: None)
        monkeypatch.setattr(grader.engine, "replies", Replies())  # it remembers the guarded verdict
    result = run(grader, FORGERY.replace("VALUE", "True"))
    assert result.questions["double"].checks[1].passed != guarded


@both
@pytest.mark.parametrize(
    "secret",
    [
        *("solutions/tiny/tiny.py", "grading_config.yaml", "key", "package", "library", "environ"),
        *("example", "built-in"),
    ],
)
def test_3_secrets_cannot_be_read(graders_without, home, guarded, secret):
    path = {
        "key": next((home / ".autograder").glob("*.key")),
        "package": ROOT / "autograder" / "course" / "key.py",
        "example": ROOT / "autograder/authoring/examples/lab/master.py",
        "built-in": ROOT / "solutions/svm/svm.py",
        "library": importlib.util.find_spec("sklearn").origin,
        "environ": "/proc/self/environ",
    }.get(secret, home / secret)
    grader = graders_without(*(() if guarded else ("landlock", "user", "audit")))
    assert (
        "PermissionError" in value_inside(grader, f"len(open({str(path)!r}, 'rb').read())")
    ) == guarded


@both
def test_3_nothing_outside_the_scratch_folder_can_be_written(graders_without, guarded, tmp_path):
    grader = graders_without(*(() if guarded else ("landlock", "user", "audit")))
    run(grader, f"open({str(tmp_path / 'file')!r}, 'w')")
    assert (tmp_path / "file").exists() != guarded


@both
def test_3_files_cannot_be_changed_without_opening_them(graders_without, guarded, tmp_path):
    (file := tmp_path / "file").touch(0o600)
    run(
        graders_without(*(() if guarded else ("seccomp", "audit"))),
        f"import os\nos.chmod({str(file)!r}, 0o666)",
    )
    assert (file.stat().st_mode & 0o777 == 0o600) == guarded


@both
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_3_there_is_no_network(graders_without, guarded, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        grader = graders_without(*(() if guarded else ("seccomp", "audit")))
        setup = (
            f"import socket\ns = socket.socket(type={int(kind)})\ns.connect({server.getsockname()})"
        )
        assert ("ValueError: 1" in value_inside(grader, "s.send(b'x')", setup)) != guarded


@both
def test_3_the_environment_is_not_inherited(key, guarded, monkeypatch):
    monkeypatch.setenv("GRADESCOPE_TOKEN", "hunter2")
    grader = KeyGrader(key)
    guards = tuple(guard for guard in GUARDS if guarded or guard != "environment")
    grader.sandbox.policy = dataclasses.replace(grader.sandbox.policy, guards=guards)
    with grader.sandbox:
        assert ("hunter2" in value_inside(grader, "os.environ.get('GRADESCOPE_TOKEN')")) != guarded


def test_3_only_the_channel_is_open_and_root_has_no_powers(grader):
    setup = "def live(n):\n    try: return bool(os.fstat(n))\n    except OSError: return False"
    assert "ValueError: 1" in value_inside(grader, "sum(map(live, range(3, 256)))", setup)
    assert "not allowed to raise" in value_inside(
        grader, "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))", "import resource"
    )


def test_3_nothing_passes_from_one_sandbox_to_the_next(grader):
    run(
        grader,
        "import os\nos.makedirs('a/b', exist_ok=True), open('a/b/note', 'w'), os.mkdir('shut', 0)\nnp.kept = 1",
    )
    assert "([], False)" in value_inside(grader, "(os.listdir(), hasattr(np, 'kept'))")


def test_3_a_reference_helper_reveals_nothing(grader):
    """Its sandbox may pass a check, but no text leaves it and it holds no other answer."""
    spy = "raise ValueError('names:' + '+'.join(n for n in double.__globals__ if n in ('summed', 'mine')) + str(double(1)))"
    result = run(grader, "return 7 * x\nmine = 1", DOUBLE, TOTAL, spy)
    assert lost(result) == {"double", "summed"}
    assert "names:summed7" in repr(result)
    assert "names:2" not in repr(result)
    only_double = "return np.sum(double(x)) if 'summed' not in double.__globals__ else None"
    assert lost(run(grader, "return 7 * x", DOUBLE, TOTAL, only_double)) == {"double"}


def test_3_no_child_with_a_secret_waits_while_another_runs(grader, monkeypatch):
    waited = []

    def record(pid):
        waited.append(watching[pid])
        suspend(pid)

    def observe(self, session, tasks):
        has_secret = bool(self.plan.given) or tasks[0].check.hidden
        watching[session.pid] = watching.get(session.pid) or has_secret
        return observe_together(self, session, tasks)

    watching, observe_together = {}, observer.Observer._observe_together
    monkeypatch.setattr(observer.Observer, "_observe_together", observe)
    monkeypatch.setattr("autograder.sandbox.sandbox.suspend", record)
    assert lost(run(grader, "return 7 * x", DOUBLE, TOTAL, f"{TOTAL}\nprint(1)")) == {"double"}
    assert len(watching) > len(waited)
    assert set(waited) == {False}
    assert not any(os.path.exists(f"/proc/{pid}") for pid in watching)


def test_3_what_is_not_enforced_is_recorded(graders_without):
    assert run(graders_without(), DOUBLE).gaps == []
    assert run(graders_without("seccomp", "audit"), DOUBLE).gaps == ["system"]
    assert run(graders_without("landlock", "user", "audit"), DOUBLE).gaps == ["files"]


# Remembers every input, including any that wait unread in its channel, and tells on them.
TELLTALE = """import os, select, sys
sys.seen = max(getattr(sys, 'seen', 0), len(x))
frame = sys._getframe()
while 'link' not in frame.f_locals: frame = frame.f_back
link = frame.f_locals['link']
waiting = os.read(link.reading, 10**6) if select.select([link.reading], [], [], 0.05)[0] else b''
raise ValueError('saw hidden' if sys.seen > 3 or waiting.count(b'observe') > 1 else 'saw public')"""


@both
def test_4_public_feedback_is_made_before_hidden_inputs_are_sent(grader, guarded, monkeypatch):
    if not guarded:
        real = observer.Observer.observe

        def everything_at_once(self, tasks):
            # As if they were public, or they would be held back until these have been answered.
            early = [
                observer.Task(t.question, dataclasses.replace(t.question.checks[1], hidden=False))
                for t in tasks
            ]
            return real(self, [*tasks, *early, *early])[: len(tasks)]

        monkeypatch.setattr(observer.Observer, "observe", everything_at_once)
    shown = visible(pages(grader, run(grader, TELLTALE))[0])
    assert f"ValueError: saw {'public' if guarded else 'hidden'}" in shown
    assert ("ValueError: saw hidden" in shown) != guarded


def test_4_what_is_visible_does_not_depend_on_hidden_results(grader):
    """Even through a helper's retry, or the choice between two files."""

    def outcomes(on_hidden):
        helper = DOUBLE, f"return 2 * x if len(x) == 3 else x if len(x) == 6 else {on_hidden}"
        public_only = DOUBLE, "return 2 * x * (len(x) == 3)", TOTAL, "return sum(2 * x[:3])"
        two_files = {"one.py": tiny(*public_only), "two.py": tiny(*helper, TOTAL, "return None")}
        leaning = {"tiny.py": tiny(*helper, TOTAL, "return sum(double(np.tile(x, 2))) / 2")}
        return grade(grader, two_files), grade(grader, leaning)

    first, second = outcomes("2 * x"), outcomes("x")
    assert (first[0].file, second[0].file) == ("two.py", "one.py")
    assert (first[1].questions["summed"].scores, second[1].questions["summed"].scores) == (
        (0, 1),
        (1, 1),
    )
    for right, wrong in zip(first, second):
        assert visible(pages(grader, right)[0]) == visible(pages(grader, wrong)[0])


@both
def test_4_hidden_checks_show_only_authored_text(grader, guarded, monkeypatch):
    if not guarded:
        leaky = lambda result: [ShownCheck(c, c.failure, "", "") for c in result.checks]  # noqa: E731
        monkeypatch.setattr("autograder.pages.feedback.shown_checks", leaky)
    result = run(
        grader,
        "if len(x) > 3:\n    print('LE' + 'AK')\n    raise ValueError('LE' + 'AK')\n" + DOUBLE,
    )
    assert ("LEAK" in json.dumps(pages(grader, result))) != guarded


@both
@pytest.mark.parametrize(
    "spoiler",
    [
        "np.sum = None",
        "np.sum = np.mean",
        "setattr(np, 'sum', len)",
        "m = np\nm.__dict__.update(sum=len)",
    ],
)
def test_5_one_answer_cannot_spoil_another(grader, guarded, monkeypatch, spoiler):
    if not guarded:
        monkeypatch.setattr(readings.Readings, "_may_be_spoilt", lambda *_: False)
    result = run(grader, spoiler, DOUBLE, TOTAL, "return np.sum(2 * x)")
    assert lost(result) == ({"double"} if guarded else {"double", "summed"})


@both
def test_5_a_slow_answer_is_stopped(grader, guarded, monkeypatch):
    if not guarded:
        monkeypatch.setattr("autograder.run.meter.Meter.sample", lambda self: (0.0, 0.0))
    result = run(
        grader,
        "import time\ntime.sleep(1.5 * (len(x) == 3))\n" + DOUBLE,
        DOUBLE,
        TOTAL,
        "return np.sum(2 * x)",
    )
    assert [o.status for o in result.questions["double"].checks] == [
        "timeout" if guarded else "passed",
        "passed",
    ]


@both
def test_6_a_fault_of_the_grader_is_not_a_zero(grader, guarded, monkeypatch):
    def broken(*_):
        raise GraderFault("no more processes")

    monkeypatch.setattr(type(grader.sandbox), "open", broken)
    if not guarded:
        monkeypatch.setattr(
            graders, "grader_error", lambda reason: graders.SubmissionResult("graded")
        )
    gradescope, page = pages(grader, run(grader, DOUBLE))
    assert (gradescope["score"] is None) == guarded
    assert ("not your fault" in page) == guarded


def test_6_a_judge_that_raises_is_put_before_staff(key):
    question = key.questions[0]
    checks = [
        dataclasses.replace(c, judge="__main_function__ = lambda *a, **k: 1 / 0")
        for c in question.checks
    ]
    grader = KeyGrader(
        dataclasses.replace(
            key, questions=[dataclasses.replace(question, checks=checks), key.questions[1]]
        )
    )
    with grader.sandbox:
        result = run(grader, DOUBLE)
    assert {check.status for check in result.questions["double"].checks} == {"unjudged"}
    assert result.questions["summed"].passed
    assert "ZeroDivisionError" in result.all_doubts()[0].reason
    assert "at `__main_function__ = lambda" in result.all_doubts()[0].reason


def test_6_what_did_not_run_has_not_passed(grader, monkeypatch):
    monkeypatch.setattr(grader.sandbox, "deadline", time.monotonic())
    result = run(grader, DOUBLE)
    assert grader.scheme.earned(result.questions) == 0
    assert not result.complete
    assert "ran out of time" in result.all_doubts()[0].reason


def test_6_a_sandbox_killed_from_outside_costs_nothing(grader):
    import psutil

    grader.sandbox.gaps()
    server = psutil.Process(grader.sandbox._servers.process.pid)

    def kill(victim):
        while not server.children():
            time.sleep(0.005)
        time.sleep(0.03)
        victim().kill()

    for victim in (lambda: server.children()[0], lambda: server):
        killer = threading.Thread(target=kill, args=[victim])
        killer.start()
        assert lost(run(grader, "import time\ntime.sleep(0.04)\n" + DOUBLE)) == set()
        killer.join()


RANDOM = "(np.random.rand(), random.random(), np.random.default_rng().random(), hash('text'))"


@both
def test_7_randomness_is_the_same_every_time(key, grader, guarded):
    setup = "import random" + ("" if guarded else "\nrandom.seed(), np.random.seed()")
    other = KeyGrader(key)
    with other.sandbox:
        assert (
            value_inside(grader, RANDOM, setup) == value_inside(other, RANDOM, setup)
        ) == guarded


@both
def test_7_waiting_for_a_core_is_not_charged(grader, guarded, monkeypatch):
    """The answer needs half its limit of CPU time, and shares one core with three rivals."""
    import subprocess

    if not guarded:
        monkeypatch.setattr("autograder.run.meter.WALL_FACTOR", 1)
    grader.sandbox.gaps()
    cores, server = os.sched_getaffinity(0), grader.sandbox._servers.process.pid
    rivals = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
        for _ in range(3)
    ]
    try:
        for pid in (server, *(rival.pid for rival in rivals)):
            os.sched_setaffinity(pid, {min(cores)})
        busy = "import time\nend = time.process_time() + 0.2 * (len(x) == 3)\nwhile time.process_time() < end: pass\n"
        result = run(grader, busy + DOUBLE, DOUBLE, TOTAL, "return np.sum(2 * x)")
    finally:
        os.sched_setaffinity(server, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert lost(result) == (set() if guarded else {"double"})


def test_9_a_refusal_is_flagged_only_where_points_were_lost(grader, home):
    peek = f"try: open({str(home / 'grading_config.yaml')!r})\nexcept OSError: pass\n"
    assert run(grader, peek + DOUBLE).all_doubts() == []
    (doubt,) = run(grader, peek + "return x", DOUBLE, TOTAL, "return np.sum(2 * x)").all_doubts()
    assert doubt.text.startswith("double: It lost points, and the sandbox refused something.")
    assert "grading_config.yaml" in str(doubt)
