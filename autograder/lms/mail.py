"""Mail each student their feedback through the school's SMTP server, each version at most once."""

from __future__ import annotations

import contextlib
import re
import smtplib
import ssl
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade
from autograder.gradebook.store.deliveries import DeliveryLog
from autograder.lms.common.feedback import FeedbackPages, due_for_feedback, short_comment
from autograder.lms.common.network import is_loopback
from autograder.lms.common.people import email_of
from autograder.lms.common.scores import OutgoingScores
from autograder.settings import Mail

PASSWORD = "SMTP_PASSWORD"
IMPLICIT_TLS_PORT = 465
TIMEOUT = 60
_ADDRESS = re.compile(r"[\w.%+'-]+@[\w-]+(\.[\w-]+)+", re.ASCII)


@dataclass(frozen=True)
class Letter:
    grade: Grade
    address: str
    feedback: str
    """The digest of what it carries."""


class Mailing:
    """The letters that a grading folder has yet to send."""

    def __init__(
        self,
        pages: FeedbackPages,
        scores: OutgoingScores,
        config: Mail,
        again: Collection[str] = (),
    ) -> None:
        """`again` are the students who get their letter even if it was sent before."""
        if not _ADDRESS.fullmatch(parseaddr(config.sender)[1]) or "\n" in config.sender:
            raise AutograderError(
                f"grading_config.yaml: the `sender` of `mail`, {config.sender!r}, is not an email "
                "address. Write it like staff@example.edu."
            )
        self._pages, self._scores, self._config = pages, scores, config
        self._log = DeliveryLog(pages.store.database, "mail")
        self.letters: list[Letter] = []
        self.sent_before = 0
        owners = Counter(email_of(g.person).lower() for g in scores.book.grades)
        for grade, _ in due_for_feedback(pages.store, scores):
            address = email_of(grade.person)
            if not _ADDRESS.fullmatch(address):
                scores.leave_out(grade, "no email address (grade again with a --roster of them)")
            elif owners[address.lower()] > 1:
                scores.leave_out(grade, "another student has the same email address")
            else:
                letter = Letter(grade, address, pages.of(grade.person.id).digest)
                self._add(letter, grade.person.id in again)

    def _add(self, letter: Letter, again: bool) -> None:
        standing = self._log.standing(letter.address.lower(), "feedback")
        if again or not standing or standing[-1].content != letter.feedback:
            self.letters.append(letter)
        elif standing[-1].state == "sent":
            self.sent_before += 1
        else:
            reason = "an earlier mail was cut off, and may have arrived (add --again STUDENT)"
            self._scores.leave_out(letter.grade, reason)

    def message(self, letter: Letter) -> EmailMessage:
        feedback = self._pages.of(letter.grade.person.id)
        message = EmailMessage()
        message["From"], message["To"] = self._config.sender, letter.address
        message["Subject"] = f"Your feedback on {self._scores.book.assignment}"
        message["Date"] = formatdate(localtime=True)
        message["Message-ID"] = make_msgid(domain=parseaddr(self._config.sender)[1].split("@")[1])
        paragraphs = [
            short_comment(letter.grade, self._scores),
            *(f"About your regrade request: {reply}" for reply in feedback.replies),
            "For the details, open the attached page in a browser.",
        ]
        message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
        message.add_attachment(feedback.page, "text", "html", filename="feedback.html")
        return message

    def preview(self, letter: Letter) -> str:
        """Return a letter as its student will read it."""
        message = self.message(letter)
        headers = "".join(f"{name}: {message[name]}\n" for name in ("From", "To", "Subject"))
        body = next(message.iter_parts()).get_content()  # type: ignore[attr-defined]
        return f"\n{headers}Attached: feedback.html\n\n{body}"

    def send(self, password: Callable[[], str]) -> dict[str, str]:
        """Send the letters, and return why the server refused any, by student."""
        refused = {}
        with _connection(self._config, password) as server:
            for letter in self.letters:
                message, recipient = self.message(letter), letter.address.lower()
                # Noted first, so that a crash in mid-request cannot lead to a second copy.
                self._log.note(recipient, "feedback", letter.feedback, "sending")
                try:
                    server.send_message(message)
                except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused) as error:
                    self._log.note(recipient, "feedback", letter.feedback, "not sent")
                    refused[letter.grade.person.id] = _refusal(error)
                    if server.sock is None:  # it has hung up, as after too many messages
                        raise
                else:
                    self._log.note(recipient, "feedback", letter.feedback, "sent")
        return refused


@contextlib.contextmanager
def _connection(config: Mail, password: Callable[[], str]) -> Iterator[smtplib.SMTP]:
    """Yield a connection that is encrypted, unless the server is on this machine."""
    where, tls = f"{config.host}, port {config.port}", ssl.create_default_context()
    try:
        if config.port == IMPLICIT_TLS_PORT:
            server: smtplib.SMTP = smtplib.SMTP_SSL(
                config.host, config.port, timeout=TIMEOUT, context=tls
            )
        else:
            server = smtplib.SMTP(config.host, config.port, timeout=TIMEOUT)
        with contextlib.closing(server):
            if config.port != IMPLICIT_TLS_PORT and not is_loopback(config.host):
                server.starttls(context=tls)
            if config.username:
                server.login(config.username, password())
            yield server
            with contextlib.suppress(OSError):
                server.quit()
    except (smtplib.SMTPAuthenticationError, UnicodeEncodeError):
        raise AutograderError(
            f"{where}: did not accept the password of {config.username}. Check {PASSWORD}, and "
            "`username` under `mail` in grading_config.yaml."
        ) from None
    except OSError as error:  # smtplib's and ssl's errors too
        raise AutograderError(
            f"{where}: {_refusal(error)}. Check `mail` in grading_config.yaml. What was sent is "
            "recorded, and the same command carries on from there."
        ) from None


def _refusal(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, text = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, text = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return str(error).rstrip(".")
    return f"the server said {code} {text.decode(errors='replace')[:200]}"
