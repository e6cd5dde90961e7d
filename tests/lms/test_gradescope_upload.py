import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from autograder.errors import AutograderError
from autograder.intake.submission import Download, Person, Submission
from autograder.lms.common.matching import MatchedStudent, RosterMatch, match
from autograder.lms.systems import system_named
from autograder.lms.systems.gradescope import upload_client
from autograder.lms.systems.gradescope.upload import upload
from autograder.records.doubts import Cause, Doubt

TOKEN = "secret-token"
A, B = (Person(f"student-{x}", email=f"student-{x}@example.edu") for x in "ab")
DOWNLOAD = Download("folder", (Submission((A,), ()), Submission((B,), ())))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.headers["access-token"], body))
        status = self.server.answers.pop(0) if self.server.answers else 200
        if status == "hang":
            self.server.finished.wait(10)
        elif status != "drop":
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(TOKEN.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(upload_client, "PAUSES", (0.001, 0.001))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answers, server.finished = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture
def run(server, tmp_path):
    def run(matching=None, read=lambda submission: {"svm.py": b"x = 1"}, **options):
        said = []
        settings = dict(course_id="1", assignment_id="2", token=lambda: TOKEN, say=said.append)
        settings |= dict(base_url=f"http://127.0.0.1:{server.server_port}", **options)
        matching = matching or match(DOWNLOAD, None, system_named("folder"))
        summary = upload(DOWNLOAD, matching, read, record=tmp_path / "record", **settings)
        assert TOKEN not in repr([said, summary, [p.read_text() for p in tmp_path.iterdir()]])
        return summary

    return run


def test_each_submission_is_sent_once(run, server):
    assert run().sent == [A.id, B.id]
    path, token, body = server.seen[0]
    assert (path, token) == ("/api/v1/courses/1/assignments/2/submissions", TOKEN)
    assert re.search(rb'"owner_email"\s+student-a@.*"files\[\]"; filename="svm.py"', body, re.S)
    assert run(token=pytest.fail).already_sent == [A.id, B.id] and len(server.seen) == 2
    assert run(read=lambda s: {"svm.py": b"x = 1" if A in s.people else b""}).sent == [B.id]
    assert run(assignment_id="3").sent == [A.id, B.id]


def test_a_dry_run_touches_nothing(run, server, tmp_path):
    assert run(dry_run=True, token=pytest.fail).sent == [A.id, B.id]
    assert not server.seen and not list(tmp_path.iterdir())


def test_a_busy_server_is_tried_again(run, server):
    server.answers += [429, 503, 200, 503, 503, 503]
    summary = run()
    assert summary.sent == [A.id] and "busy" in summary.failed[0][1]
    assert run().sent == [B.id]


@pytest.mark.parametrize("answer", ["hang", "drop", 502])
def test_what_may_have_arrived_is_not_sent_again(run, server, monkeypatch, tmp_path, answer):
    monkeypatch.setattr(upload_client, "TIMEOUT", (5, 0.7))
    server.answers.append(answer)
    for _ in range(2):
        ((id, cause),) = run().failed
        assert id == A.id and "may have arrived" in cause and len(server.seen) == 2
    lines = (tmp_path / "record").read_text().splitlines()
    (tmp_path / "record").write_text("\n".join(line for line in lines if A.email not in line))
    assert run().sent == [A.id] and run().already_sent == [A.id, B.id]


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (307, 1), (422, 2)])
def test_refusals_can_be_sent_later(run, server, status, requests):
    server.answers += [status, status]
    assert len(run().failed) == 2 and len(server.seen) == requests
    server.answers.clear()
    assert run().sent == [A.id, B.id]


def test_skipped_students(run, server):
    def refuse(submission):
        raise AutograderError("too large")

    work = DOWNLOAD.submissions[0]
    students = [
        MatchedStudent(A, work),
        MatchedStudent(B, work, (Doubt(Cause.IDENTITY, "could be x or y"),), is_ambiguous=True),
    ]
    students += [
        MatchedStudent(Person("student-c"), work),
        MatchedStudent(Person("student-d"), None),
    ]
    reasons = [reason[:8] for _, reason in run(RosterMatch(students, []), refuse).skipped]
    assert reasons == ["too larg", "could be", "no email", "no submi"] and not server.seen


def test_plain_http_is_only_for_loopback():
    # endpoint() only builds the address: nothing connects.
    with pytest.raises(AutograderError, match="https"):
        upload_client.endpoint("http://gradescope.invalid", "1", "2")


def test_bad_tokens_ids_and_records(run, server, tmp_path):
    with pytest.raises(AutograderError, match="Copy it again") as error:
        run(token=lambda: f"{TOKEN}\nmore")
    assert TOKEN not in str(error.value)
    with pytest.raises(AutograderError, match="course id"):
        run(course_id="ML 101")
    for text, cause in (('{"version": 2}', "version 2"), ("{", "line 1")):
        (tmp_path / "record").write_text(text)
        with pytest.raises(AutograderError, match=cause):
            run()
    assert not server.seen
