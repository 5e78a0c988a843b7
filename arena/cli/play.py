"""`arena play`."""

from collections import deque
from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared


@click.command()
@click.argument("game")
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option(
    "--seed", type=int, default=0, show_default=True, help="A seed from matches.csv repeats that match."
)
@shared.map_file
@shared.game_options
@shared.turn_ms
@shared.bank_ms
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the replay as one page.")
def play(
    game: str,
    bots: tuple[str, ...],
    seed: int,
    map_file: Path | None,
    options: dict[str, Any],
    turn_ms: int | None,
    bank_ms: int | None,
    html: Path | None,
) -> None:
    """Play one match, and show how it ended and what the bots logged.

    A BOT is the name of a built-in bot or a path, and may end in :KEY=VALUE,... to set params.
    The bots take the seats in order.
    """
    from arena.config.settings import LimitSettings
    from arena.match.replay import Replay
    from arena.pages.replay import replay_page
    from arena.report.export import check_writable, write_file
    from arena.report.played import PlayedMatch
    from arena.report.terminal import show_match
    from arena.runner.messages import say
    from arena.runner.single import play_one

    if html:
        check_writable(html)
    record = play_one(
        game,
        bots,
        seed=seed,
        map_file=map_file,
        options=options,
        limits=LimitSettings(turn_ms=turn_ms, bank_ms=bank_ms),
    )
    if html:
        write_file(html, replay_page(PlayedMatch.from_record(record)))
    replay = Replay(record.replay)
    for index, log in enumerate(replay.ending.logs):
        if log.strip():
            say(f"--- log of {record.seats[index].bot} (seat {index}) ---\n{log.rstrip()}\n")
    (final,) = deque(replay.positions(), maxlen=1)
    click.echo(final.draw().rstrip("\n") + "\n")
    show_match(record, f"{replay.start.game}, seed {seed}: {record.reason} after {record.turns} turns")
