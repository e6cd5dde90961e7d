"""Commands that carry work, grades and feedback between a course and its LMS."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options
from autograder.cli.options import example
from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.course.config import Course
    from autograder.gradebook.folder import GradingFolder
    from autograder.gradebook.store import Store

GRADESCOPE_TOKEN = "GRADESCOPE_TOKEN"


class FormatOption(click.Option):
    """`--to`, whose help lists the formats. They are looked up late, to keep --help instant."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from autograder.lms.exports.export import FORMATS, LMS_FORMATS

        return (
            "--to FORMAT",
            f"{self.help}: {', '.join(FORMATS if self.required else LMS_FORMATS)}.",
        )


out_file = click.Path(dir_okay=False, path_type=Path)
scale = click.option(
    "--scale/--no-scale", default=None, help="What to do if the LMS has other points."
)
auto_only = click.option(
    "--auto-only", is_flag=True, help="Leave the written questions out of the score."
)
yes = click.option("--yes", "-y", is_flag=True, help="Send without asking.")
dry_run = click.option("--dry-run", is_flag=True, help="Only show what would be sent.")


@click.command(epilog=example("pull svm --out work"))
@options.name
@click.option("--out", "-o", type=options.FOLDER, required=True, help="The batch, for `grade`.")
def pull(name: str, out: Path) -> None:
    """Fetch an assignment's work from Canvas.

    The batch also holds the roster, times, deadlines, groups, excusals and students' comments.
    The token comes from CANVAS_TOKEN.
    """
    from autograder.course.config import open_course
    from autograder.lms.systems.canvas.api import connect
    from autograder.lms.systems.canvas.pull import pull as fetch

    course = open_course()
    with connect(course.canvas, name) as canvas:
        _say(*fetch(canvas, name, course.settings(name), out))
    _say(f"Next: autograder grade {name} {out}")


@click.command(epilog=example("push graded", "push graded --yes --replace student-a"))
@click.argument("folder", type=options.EXISTING)
@yes
@dry_run
@scale
@auto_only
@click.option(
    "--replace",
    metavar="STUDENT",
    multiple=True,
    help="Overwrite what someone entered for them in Canvas.",
)
def push(
    folder: Path,
    yes: bool,
    dry_run: bool,
    scale: bool | None,
    auto_only: bool,
    replace: tuple[str, ...],
) -> None:
    """Send final grades and feedback to Canvas.

    It shows what would change, and asks. It can be stopped and run again. The token comes from
    CANVAS_TOKEN.
    """
    from autograder.gradebook.folder import GradingFolder
    from autograder.lms.common.feedback import FeedbackPages
    from autograder.lms.common.scores import OutgoingScores
    from autograder.lms.systems import system_named
    from autograder.lms.systems.canvas import push as sending
    from autograder.lms.systems.canvas.api import connect
    from autograder.lms.systems.canvas.plan import PushRules, plan_push

    home = GradingFolder(folder)
    book, config = home.gradebook(), _course_of(home).canvas
    scores = OutgoingScores(book, auto_only)
    with _open_for_sending(home) as store, connect(config, book.assignment) as canvas:
        there = canvas.submissions("submission_history")
        deadlines = [each.cached_due_date for each in there.values() if not each.excused]
        pages = FeedbackPages(home, store, scores, deadlines)
        rules = PushRules(canvas, pages, [store.students.find(s).person.id for s in replace])
        plan = plan_push(rules, there, scores, system_named(book.system), scale)
        changes = list(sending.preview(rules, plan))
        _say(*book.notices, *changes, *scores.report("Nothing to send"))
        _say(f"{canvas.details.name}: {len(changes)} to change, {len(plan) - len(changes)} as is.")
        if changes and canvas.details.post_manually:
            _say("Students see a new grade and its feedback once you post the grades in Canvas.")
        elif changes:
            _say("Students will see their grade and feedback at once.")
        if dry_run or (changes and not _agrees(yes, "Send these to Canvas?")):
            return
        outcome = sending.push(rules, plan, scores, _say)
    _say(f"Sent and read back: {len(outcome.done)}.")
    _exit_if_failed(outcome.failed)


@click.command(epilog=example("mail graded", "mail graded --again student-a"))
@click.argument("folder", type=options.EXISTING)
@yes
@dry_run
@auto_only
@click.option("--again", metavar="STUDENT", multiple=True, help="Send theirs once more.")
def mail(folder: Path, yes: bool, dry_run: bool, auto_only: bool, again: tuple[str, ...]) -> None:
    """Mail students their feedback.

    It shows the mail and asks, and sends only what is new. The password comes from SMTP_PASSWORD,
    or from a prompt.
    """
    from autograder.gradebook.folder import GradingFolder
    from autograder.lms.common.feedback import FeedbackPages
    from autograder.lms.common.scores import OutgoingScores
    from autograder.lms.mail import PASSWORD, Mailing

    home = GradingFolder(folder)
    book, config = home.gradebook(), _course_of(home).mail
    if config is None:
        raise AutograderError(
            "grading_config.yaml names no mail server. Add `mail: {host: smtp.example.edu, "
            "sender: staff@example.edu, username: staff}`."
        )
    scores = OutgoingScores(book, auto_only)
    with _open_for_sending(home) as store:
        repeats = [store.students.find(student).person.id for student in again]
        mailing = Mailing(FeedbackPages(home, store, scores), scores, config, repeats)
        letters = mailing.letters
        _say(*book.notices, *(f"{each.grade.person.id}: {each.address}" for each in letters))
        _say(*scores.report("No mail"), *(mailing.preview(each) for each in letters[:1]))
        _say(f"{len(letters)} to send, {mailing.sent_before} sent before.")
        if dry_run or not letters or not _agrees(yes, "Send these?"):
            return
        refused = mailing.send(
            lambda: os.environ.get(PASSWORD) or click.prompt("Password", hide_input=True)
        )
    _say(f"Sent {len(letters) - len(refused)}.")
    _exit_if_failed(refused)


@click.command(
    epilog=example("regrades graded form.csv", 'regrades graded --reply 3 "You are right."')
)
@click.argument("folder", type=options.EXISTING)
@click.argument("form", type=options.FILE, required=False)
@click.option(
    "--reply",
    type=(click.IntRange(min=1), str),
    metavar="NUMBER TEXT",
    help="Answer a request. The reply goes back with the next feedback.",
)
def regrades(folder: Path, form: Path | None, reply: tuple[int, str] | None) -> None:
    """List the open regrade requests.

    FORM is a form's answers, as CSV or xlsx, whose new requests are added first.
    """
    from autograder.gradebook.folder import GradingFolder
    from autograder.gradebook.store.regrades import RegradeTable
    from autograder.lms.regrades import read_form

    home = GradingFolder(folder)
    if form or reply:
        home.require_writable()
    with home.open() as store:
        table, scheme = RegradeTable(store.database), store.scheme()
        if form:
            people = [student.person for student in store.students.outlines()]
            requests, notices = read_form(form, people, scheme.name, scheme.questions)
            _say(*notices, f"New requests: {table.add(requests)}.")
        if reply:
            if not (found := table.all()[reply[0] - 1 : reply[0]]):
                raise AutograderError(
                    f"There is no request {reply[0]}. Leave out --reply to list them."
                )
            table.reply(found[0].id, found[0].version, reply[1], "command line")
        still_open = {n: r for n, r in enumerate(table.all(), 1) if not r.reply}
    for number, request in still_open.items():
        about = ", ".join(filter(None, (request.student, request.question, request.time)))
        _say(f"{number}. {about}", *(f"    {line}" for line in request.text.splitlines()))
    _say(
        f"{len(still_open)} open. `autograder serve {folder}` shows each beside the student's work."
    )


@click.command(
    epilog=example("export graded --to canvas --template gradebook.csv --out upload.csv")
)
@click.argument("folder", type=options.EXISTING)
@click.option("--to", cls=FormatOption, required=True, help="What to write")
@click.option("--out", "-o", type=out_file, required=True, help="The file to write.")
@click.option("--template", type=options.FILE, help="The system's own download, to fill in.")
@click.option("--column", metavar="HEADING", help="The template's column for this assignment.")
@scale
@auto_only
def export(folder: Path, to: str, out: Path, **settings: Any) -> None:
    """Write the grades for a gradebook, or a zip of the feedback."""
    from autograder.gradebook.folder import GradingFolder
    from autograder.lms.exports.export import export_folder
    from autograder.lms.exports.options import ExportOptions

    _say(*export_folder(GradingFolder(folder), to, out, ExportOptions(**settings)), f"Wrote {out}")


@click.command(
    epilog=example(
        "upload svm submissions.zip --roster roster.csv --course-id 1 --assignment-id 2 --dry-run"
    )
)
@options.name
@click.argument("path", type=options.EXISTING)
@click.option(
    "--course-id", required=True, help="The number after /courses/ in Gradescope's address."
)
@click.option("--assignment-id", required=True, help="The number after /assignments/.")
@options.roster
@dry_run
@click.option(
    "--url", default="https://www.gradescope.com", show_default=True, help="Your Gradescope site."
)
def upload(
    name: str,
    path: Path,
    course_id: str,
    assignment_id: str,
    roster: Path | None,
    dry_run: bool,
    url: str,
) -> None:
    """Send a batch's submissions to Gradescope, matched by email.

    The token comes from GRADESCOPE_TOKEN, or from a prompt.
    """
    from autograder.course.config import open_course
    from autograder.course.dates import zone_of
    from autograder.intake.uploads import read_uploads
    from autograder.lms.common.matching import match
    from autograder.lms.downloads import find_submissions
    from autograder.lms.roster import read_roster
    from autograder.lms.systems import system_named
    from autograder.lms.systems.gradescope.upload import upload as send

    course = open_course()
    settings = course.settings(name)
    download = find_submissions(path, name, zone_of(settings))
    listed = read_roster(roster) if roster else download.roster or None
    summary = send(
        download,
        match(download, listed, system_named(download.system)),
        lambda submission: read_uploads(submission, settings.limits),
        course_id=course_id,
        assignment_id=assignment_id,
        record=course.root / "uploads.json",
        token=lambda: (
            os.environ.get(GRADESCOPE_TOKEN) or click.prompt("Gradescope token", hide_input=True)
        ),
        base_url=url,
        dry_run=dry_run,
        say=_say,
    )
    done = "would be sent" if dry_run else "sent"
    _say(
        f"{len(summary.sent)} {done}, {len(summary.already_sent)} sent before, "
        f"{len(summary.skipped)} skipped, {len(summary.failed)} failed."
    )
    if summary.failed:
        raise SystemExit(1)


COMMANDS = (export, pull, push, mail, regrades, upload)


def _course_of(folder: GradingFolder) -> Course:
    from autograder.course.config import find_root, open_course

    return open_course(find_root(folder.path))


@contextlib.contextmanager
def _open_for_sending(folder: GradingFolder) -> Iterator[Store]:
    from autograder.lms.common.network import only_sender

    folder.require_writable()
    with only_sender(folder.path, folder.path / ".sending-lock"), folder.open() as store:
        yield store


def _agrees(yes: bool, question: str) -> bool:
    if agreed := yes or click.confirm(question):
        return agreed
    _say("Nothing was sent.")
    return False


def _exit_if_failed(causes: dict[str, str]) -> None:
    if causes:
        _say(*(f"{student}: {cause}" for student, cause in causes.items()))
        _say(f"{len(causes)} failed. The same command tries them again, and sends nothing twice.")
        raise SystemExit(1)


def _say(*lines: str) -> None:
    from autograder.cli.terminal import say

    for line in lines:
        say(line)
