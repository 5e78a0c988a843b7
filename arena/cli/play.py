"""The command `arena play`."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared

watch_flag = click.option("--watch", is_flag=True, help="Show the match turn by turn in the terminal.")
html_file = click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the replay as one page."
)


@click.command()
@shared.game
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option("--seed", type=int, help="A seed from matches.csv repeats that match.  [default: 0]")
@click.option(
    "--from",
    "start",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Play on from a saved position. Then --seed changes only the bots' seeds.",
)
@shared.match_flags
@click.option("--no-clock", is_flag=True, help="Lift all time limits, and pass the bots' stderr through.")
@watch_flag
@html_file
def play(bots: tuple[str, ...], no_clock: bool, watch: bool, html: Path | None, **flags: Any) -> None:
    """Play one match, and show how it ended and what the bots logged.

    A BOT is the name of a built-in bot or a path, and may end in :KEY=VALUE,... to set params.
    The bots take the seats in order. Name `human` to take a seat yourself.
    """
    from arena.api.play import is_person, prepare_match
    from arena.config.flags import MatchFlags
    from arena.config.referee import refuse_outside
    from arena.views.files.writing import check_writable, write_file
    from arena.views.html.replay import replay_page
    from arena.views.screen.human import check_playable
    from arena.views.screen.showing import show_ending, show_live

    if watch or no_clock or any(map(is_person, bots)):
        refuse_outside(
            flags["game"], "It also keeps the clock, so leave out --watch, --no-clock and `human`."
        )
    if any(map(is_person, bots)):
        check_playable(flags["game"])
    if html:
        check_writable(html, ".html")
    with prepare_match(bots, MatchFlags(**flags)) as prepared:
        if watch or no_clock or prepared.people:
            match, logs_shown = show_live(prepared.start_live(clock=not no_clock), watch=watch)
        else:
            match, logs_shown = prepared.play(), False
    if html:
        write_file(html, replay_page(match))
    show_ending(match, logs=not logs_shown)
    sys.stdout.flush()  # If the pipe is closed, click can still end quietly here, but not at exit.
