"""The commands that lead to the browser: `serve`, and `demo`, which makes a class to serve."""

from __future__ import annotations

import time
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.options import example


@click.command(epilog=example("serve graded --port 8000"))
@click.argument("folder", type=options.EXISTING)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="0 picks a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. The default can be reached only from this machine.",
)
def serve(folder: Path, port: int, host: str) -> None:
    """Mark answers and settle doubts in the browser.

    FOLDER is a grading folder. The address that is printed is the instructor's: anyone who has it
    can change grades. Give TAs links of their own with `autograder markers`. Set AUTOGRADER_TOKEN
    to keep the same address after a restart.
    """
    from autograder.web.server import serve as run_server

    def on_ready(address: str) -> None:
        click.echo(address)
        if host not in ("127.0.0.1", "::1", "localhost"):
            click.echo("This is plain HTTP, so put it behind a proxy with TLS.", err=True)
        click.echo("Open that address. Changes are saved as you make them. Ctrl-C stops.", err=True)

    run_server(folder, host, port, on_ready)


@click.command(epilog=example("demo"))
@click.option(
    "--out", "-o", type=options.FOLDER, default="demo", show_default=True, help="Where to put it."
)
def demo(out: Path) -> None:
    """Grade a small sample class, ready to open in the browser."""
    began = time.monotonic()
    from autograder.authoring.samples import add_sample_rubric, write_samples
    from autograder.batch.grading import grade_class
    from autograder.cli import terminal

    remarks, graded = write_samples(out), out / "graded"
    terminal.say(f"Grading {len(remarks)} model-written submissions in {out / 'submissions'}")
    summary = grade_class(
        "svm", out / "submissions", graded, course=out, similarity=True, progress=terminal.progress
    )
    terminal.show(summary, graded, time.monotonic() - began, remarks)
    add_sample_rubric(graded)
    terminal.say(
        "\nTo mark by keyboard, settle the doubts and compare the similar pair, run this and "
        f"open the address that it prints:\n\n  autograder serve {graded}\n\n"
        f"In the terminal, try:\n\n  autograder explain {graded} student-f\n"
        f"  autograder term {graded} --out {out / 'term.csv'}"
    )
