"""The command `arena replay`."""

import sys
from pathlib import Path

import click

from arena.cli.play import html_file, watch_flag


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("match_id", metavar="MATCH")
@watch_flag
@html_file
@click.option(
    "--inputs",
    metavar="SEAT",
    help="Print exactly the lines that a bot was sent. SEAT is a number from 0, or the bot's name.",
)
def replay(folder: Path, match_id: str, watch: bool, html: Path | None, inputs: str | None) -> None:
    """Show a match of a run again: how it ended and what the bots logged.

    MATCH is an id from matches.csv, or the start of one.
    """
    from arena.analysis.played import PlayedMatch
    from arena.errors import InputError
    from arena.views.files.writing import check_writable, write_file
    from arena.views.html.replay import replay_page
    from arena.views.screen.showing import print_inputs, show_ending, watch_again

    if watch and inputs is not None:
        raise InputError("--watch and --inputs both write to stdout. Use one at a time.")
    match = PlayedMatch.load(folder, match_id)
    if html:
        check_writable(html, ".html")
        write_file(html, replay_page(match))
    if inputs is not None:
        print_inputs(match, inputs)
    else:
        if watch:
            watch_again(match)
        show_ending(match)
    # If the reader of a pipe has gone, click ends quietly here. At exit, Python would complain.
    sys.stdout.flush()
