"""Commands for writing assignments."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.options import example


@click.command(epilog=example("build svm", "build --check"))
@options.names
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if a handout is out of date.")
def build(names: tuple[str, ...], check: bool) -> None:
    """Generate assignments/ from solutions/."""
    from autograder.authoring.build import build as build_one
    from autograder.course.config import open_course

    course, stale = open_course(), False
    for name in names or course.names():
        changed = build_one(course, name, check, click.echo)
        stale = stale or bool(check and changed)
        if not changed:
            click.echo(f"{name}: up to date")
        elif check:
            click.echo(
                f"{name}: out of date ({', '.join(changed[:5])}). Run `autograder build {name}`."
            )
        else:
            click.echo(f"{name}: updated {len(changed)} files in {Path('assignments', name)}")
    if stale:
        raise SystemExit(1)


@click.command(epilog=example("lock svm"))
@options.names
def lock(names: tuple[str, ...]) -> None:
    """Lock assignments to this machine's Python and libraries."""
    from autograder.course.cache import load_key
    from autograder.course.config import open_course
    from autograder.course.lock import save_lock

    course = open_course()
    for name in names or course.names():
        click.echo(save_lock(course.folder(name), load_key(course, name), afresh=True))
    click.echo("Next: `autograder build`, and `autograder bundle` for each zip that is in use.")


@click.command(epilog=example("verify", "verify svm --mutants --seeds 100"))
@options.names
@click.option("--mutants", is_flag=True, help="List changes to the reference that keep full marks.")
@click.option(
    "--seeds",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Grade again under N other seeds.",
)
@click.option("--quick", is_flag=True, help="Do not execute the notebooks.")
@click.option("--keep", type=options.FOLDER, help="Save the executed, filled-in notebooks here.")
@options.jobs
def verify(
    names: tuple[str, ...],
    mutants: bool,
    seeds: int,
    quick: bool,
    keep: Path | None,
    jobs: int | None,
) -> None:
    """Prove assignments fair and strict; exit 1 if one is not."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor
    from contextlib import ExitStack
    from textwrap import indent

    from autograder.authoring.proof.verify import verify as verify_one
    from autograder.batch.cores import cores
    from autograder.course.config import open_course

    course, failed = open_course(), False
    chosen = [course.folder(name).name for name in names or course.names()]
    prove = partial(
        verify_one,
        course,
        mutants=mutants,
        seeds=seeds,
        notebooks=not quick,
        keep=keep and keep.resolve(),
    )
    with ExitStack() as stack:
        found = map(prove, chosen)
        if (workers := min(jobs or cores(), len(chosen))) > 1:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
            found = stack.enter_context(pool).map(prove, chosen)  # type: ignore[assignment]
        for name, findings in zip(chosen, found):
            failed = failed or bool(findings.failures)
            verdict = (
                click.style("FAILED", fg="red")
                if findings.failures
                else click.style("ok", fg="green")
            )
            click.echo(f"{name}: {verdict}")
            lines = findings.facts + [f"warning: {text}" for text in findings.warnings]
            lines += [f"\n{findings.report}\n"] if findings.report else []
            for line in lines + [f"error: {text}" for text in findings.failures]:
                click.echo(indent(line, "  "))
    if failed:
        raise SystemExit(1)


@click.command(epilog=example("init my-course"))
@click.argument("folder", type=options.FOLDER)
@click.option("--empty", is_flag=True, help="Leave out the built-in assignments.")
def init(folder: Path, empty: bool) -> None:
    """Start a course with the built-in assignments."""
    from autograder.authoring.build import build as build_one
    from autograder.authoring.scaffold import init as init_course

    course = init_course(folder, only=() if empty else None)
    names = [] if empty else course.names()
    for name in names:
        build_one(course, name)
    click.echo(f"Started a course in {folder}, with {', '.join(names) or 'no assignments'}.")
    click.secho(
        "Keep solutions/ and grading_config.yaml private: they hold the answers and the "
        "secret seed.\n"
        "Students get only what is in assignments/.",
        fg="yellow",
    )
    other = "import PATH" if empty else "bundle svm"
    click.echo(f"Next: cd {folder}, then `autograder new NAME` or `autograder {other}`.")


@click.command(epilog=example("new kmeans"))
@click.argument("name")
@click.option("--notebook", is_flag=True, help="Write the master as a notebook, not a script.")
@click.option(
    "--like",
    type=click.Choice(["blank", "lab", "package", "leaderboard"]),
    default="blank",
    help="The example to start from. lab: pandas, scikit-learn, plots and multiple choice. "
    "package: a two-layer network in modules. leaderboard: an open-ended model.",
)
def new(name: str, notebook: bool, like: str) -> None:
    """Start an assignment from a small working one."""
    from autograder.authoring.scaffold import new as new_assignment
    from autograder.course.config import open_course

    course = open_course()
    for path in new_assignment(course, name, notebook, like):
        click.echo(f"Wrote {path.relative_to(course.root)}")
    click.echo(f"Next: edit them, then `autograder verify {name}` and `autograder build {name}`.")


@click.command(epilog=example("bundle svm --out dist"))
@options.name
@click.option(
    "--out",
    "-o",
    type=options.FOLDER,
    default="dist",
    show_default=True,
    help="Where to write them.",
)
@click.option("--solutions", is_flag=True, help="Also write the worked notebook, for release.")
@click.option(
    "--offline",
    is_flag=True,
    envvar="UV_OFFLINE",
    help="Do not ask the package index whether the locked versions can be installed.",
)
@click.option("--public-seed", is_flag=True, help="For a trial, accept the grader's own seed.")
def bundle(name: str, out: Path, solutions: bool, offline: bool, public_seed: bool) -> None:
    """Write the students' zip and the Gradescope zip."""
    from autograder.authoring.bundle import bundle as write_zips
    from autograder.course.config import open_course
    from autograder.gradescope.setup_steps import setup_steps
    from autograder.grading.scheme import scheme_of

    course = open_course()
    written = write_zips(course, name, out, offline, public_seed)
    for notice in written.notices:
        click.secho(notice, fg="yellow")
    if solutions:
        from autograder.authoring.worked import write_solutions

        for path in write_solutions(course, written.key, out):
            click.echo(f"Solutions:      {path} (release it after the deadline)")
    click.echo(f"For students:   {written.handout}")
    click.echo(f"For Gradescope: {written.gradescope} (it holds the answers)")
    click.echo("\n".join(setup_steps(scheme_of(written.key))))
