"""The `autograder` command. Each command imports its work late, so that --help is instant."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from autograder import __version__
from autograder.cli import authors, confirm, importing, instructors, lms, markers, serve, term
from autograder.errors import AutograderError, GraderFault


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (AutograderError, GraderFault) as error:
            from autograder.values.display import printable

            raise click.ClickException(printable(str(error), 10_000)) from None
        except OSError as error:
            if not error.strerror or isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(
                f"{error.filename or 'A file'}: {error.strerror}. Check the path, its permissions "
                "and the free space, then run the same command again."
            ) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="autograder")
def main() -> None:
    """Write, prove and grade assignments for machine-learning courses.

    Commands run inside a course: a folder with a grading_config.yaml.
    To see it work, run `autograder demo`.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name in any script, on any terminal
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time
    atexit.register(gc.freeze)  # or Python would search every library's objects as it exits
    # Processes give the parallelism; idle BLAS threads would only spin and slow start-up.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


for command in (
    *(serve.demo, authors.init, authors.new, authors.build, authors.lock),
    *(authors.verify, authors.bundle),
    importing.import_assignment,
    *(
        instructors.grade,
        serve.serve,
        markers.markers,
        instructors.explain,
        confirm.confirm,
        *lms.COMMANDS,
    ),
    term.term,
):
    main.add_command(command)
