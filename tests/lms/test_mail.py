"""`mail` and `regrades`, with a real SMTP server on loopback."""

import email
import email.policy
import shutil
import socket
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from autograder.lms import mail
from tests import lms
from tests.lms.course import CONFIG, HALF, RIGHT, at, grade, make_course, override
from tests.support import change, cli, save

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
A, B, C = map(lms.email, ("student-a", "student-b", "student-c"))


class Mailbox:
    """Keeps what it is sent. It refuses `unknown`, and hangs up once it has taken `cut_off`'s."""

    def __init__(self):
        self.messages, self.unknown, self.cut_off = [], None, None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        if envelope.rcpt_tos == [self.cut_off]:
            server.transport.abort()
        return "250 OK"


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    work = {f"student-{x}": {"tiny.py": code} for x, code in zip("abc", (RIGHT, HALF, RIGHT))}
    lms.download("gradescope", course / "work.zip", work, dict.fromkeys(work, at(hours=-1)))
    grade(course, "work.zip")
    return course


@pytest.fixture
def school(graded_course, tmp_path, monkeypatch):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def authenticate(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"staff", b"right"), handled=False)

    course, box = shutil.copytree(graded_course, tmp_path / "course"), Mailbox()
    server = f"host: 127.0.0.1, port: {port}, sender: staff@example.edu, username: staff"
    save(course, {"grading_config.yaml": f"{CONFIG}mail: {{{server}}}\n"})
    monkeypatch.setenv("SMTP_PASSWORD", "right")
    options = {"authenticator": authenticate, "auth_required": True, "auth_require_tls": False}
    controller = Controller(box, "127.0.0.1", port, server_hostname="localhost", **options)
    controller.start()
    yield SimpleNamespace(
        course=course,
        box=box,
        run=lambda *arguments, **named: " ".join(cli(course, *arguments, **named).split()),
        recipients=lambda: [message["To"] for message in box.messages],
    )
    controller.stop()


def test_feedback_is_previewed_and_each_version_is_sent_once(school):
    said = school.run("mail", "graded", input="n\n")
    assert f"To: {A}" in said and "tiny: 8 of 8." in said and not school.box.messages
    school.run("mail", "graded", input="y\n")
    assert school.recipients() == [A, B, C]
    text, page = school.box.messages[1].iter_parts()
    assert "4 of 8. Points were lost on summed (0 of 4)." in text.get_content()
    assert (
        page.get_payload(decode=True)
        == (school.course / f"graded/students/{B}/feedback.html").read_bytes()
    )
    assert "0 to send, 3 sent before" in school.run("mail", "graded", "--yes")
    override(school.course, "student-b,summed,2")
    school.run("mail", "graded", "--yes")
    assert school.recipients() == [A, B, C, B]


def test_a_refused_mail_is_tried_again_but_one_that_may_have_arrived_is_not(school):
    school.box.unknown, school.box.cut_off = A, B
    assert "What was sent is recorded" in school.run("mail", "graded", "--yes", status=1)
    said = school.run("mail", "graded", "--yes", status=1)
    assert "550 No such user" in said and "may have arrived" in said
    school.box.unknown = school.box.cut_off = None
    school.run("mail", "graded", "--yes")
    assert school.recipients() == [B, C, A]
    school.run("mail", "graded", "--yes", "--again", "student-b")
    assert school.recipients() == [B, C, A, B]


def test_a_wrong_password_or_a_server_without_encryption_gets_nothing(school, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "wrong")
    assert "did not accept the password" in school.run("mail", "graded", "--yes", status=1)
    monkeypatch.setattr(mail, "is_loopback", lambda host: False)
    assert "STARTTLS" in school.run("mail", "graded", "--yes", status=1)
    assert not school.box.messages


def test_nothing_is_mailed_before_a_students_deadline_or_while_it_is_held(school):
    save(school.course, {"extensions.csv": "student,due\nstudent-a,2999-01-01\n"})
    assert f"wait for their deadline, 2999-01-01 23:59 UTC: {A}" in school.run(
        "mail", "graded", "-y"
    )
    change(school.course / "grading_config.yaml", "double: 4", "double: 5")
    assert "No mail for 3, held until" in school.run("mail", "graded", "-y", "--again", "student-b")
    assert school.recipients() == [B, C]


def test_a_forms_request_is_taken_once_and_its_reply_goes_back(school):
    form = (
        "Timestamp,Email Address,Which assignment?,Which question?,Why?\n"
        f'1/20/2024 9:00,{B},Tiny,summed,"<b>=1+1</b>\x1b[2J\nIt is right."\n'
        f"1/20/2024 9:05,nobody@example.edu,Tiny,summed,Me too\n1/20/2024 9:10,{C},svm,,Other\n"
    )
    save(school.course, {"form.csv": form})
    said = school.run("regrades", "graded", "form.csv")
    assert f"1. {B}, summed, 1/20/2024 9:00 <b>=1+1</b>" in said and "\x1b" not in said
    assert "line 4: 'nobody@example.edu' is not one" in said and "is about 'svm'" in said
    assert "New requests: 0." in school.run("regrades", "graded", "form.csv")
    assert "no request 2" in school.run("regrades", "graded", "--reply", "2", "No.", status=1)
    school.run("regrades", "graded", "--reply", "1", "It returns <0>.")
    school.run("mail", "graded", "--yes")
    text, page = school.box.messages[1].iter_parts()
    assert "About your regrade request: It returns <0>." in text.get_content()
    html = page.get_payload(decode=True).decode()
    assert "It returns &lt;0&gt;." in html and "<b>=1+1" not in html
