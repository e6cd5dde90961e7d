"""The `markers` command."""

from __future__ import annotations

from pathlib import Path

import click

from autograder.cli import options


@click.command(
    epilog=options.example(
        "markers graded/svm --add marker-a --add marker-b",
        "markers graded/svm --share why=marker-a,marker-b",
        "markers graded/svm --withdraw marker-b",
        "markers graded/density --from graded/svm",
    )
)
@click.argument("folder", type=options.EXISTING)
@click.option("--add", multiple=True, metavar="NAME", help="Print a new link for this TA.")
@click.option("--withdraw", multiple=True, metavar="NAME", help="Stop this TA's link at once.")
@click.option(
    "--from",
    "source",
    type=options.EXISTING,
    metavar="FOLDER",
    help="Let the links of another grading folder work here too.",
)
@click.option(
    "--share", multiple=True, metavar="QUESTION=NAME,...", help="Say who marks a written question."
)
@click.option(
    "--address",
    default="http://127.0.0.1:8000",
    show_default=True,
    help="Where TAs reach `autograder serve`.",
)
def markers(
    folder: Path,
    add: tuple[str, ...],
    withdraw: tuple[str, ...],
    source: Path | None,
    share: tuple[str, ...],
    address: str,
) -> None:
    """Give TAs links of their own, and share out the marking.

    A TA's link lets them mark and comment in `autograder serve`. Only the instructor's address
    changes totals or exports. With no options, this lists who has how many answers left.
    """
    from autograder.cli.terminal import say
    from autograder.errors import AutograderError, suggest
    from autograder.gradebook.folder import GradingFolder
    from autograder.gradebook.store.markers import MarkerTable, link_address, marker_name
    from autograder.pages.workload import workload

    with GradingFolder(folder).open(during_grading=True) as store:
        table, written = MarkerTable(store.database), store.scheme().written
        with store.database.transaction():
            if source:
                with GradingFolder(source).open(during_grading=True) as other:
                    table.copy_from(MarkerTable(other.database))
            tokens = {name: table.add(name) for name in map(marker_name, add)}
            for name in withdraw:
                table.withdraw(name)
            for question, _, names in (each.partition("=") for each in share):
                if question not in written:
                    advice = suggest(question, written)
                    raise AutograderError(f"'{question}' is not a written question. {advice}")
                table.share(question, [marker_name(name) for name in names.split(",") if name])
        links, shares = table.links(), workload(store)
    for name, token in tokens.items():
        say(f"{name}  {link_address(address, token)}")
    if tokens:
        say("Send each TA their own link. It is not stored, so it cannot be shown again.\n")
    for name in sorted({*links, *(each.marker for each in shares)}):
        state = "has no link" if name not in links else "has a link" if links[name] else "withdrawn"
        left = (f"{s.question}: {s.left} of {s.count} left" for s in shares if s.marker == name)
        say("  ".join([name, f"({state})", *left]))
    if not links:
        say("No TA has a link yet. Give one with --add NAME.")
