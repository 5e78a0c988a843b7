"""The command `arena check-game`."""

from typing import Any

import click

from arena.cli import options as shared
from arena.cli.exits import EXIT_FAILED
from arena.limits import MAX_MS


@click.command("check-game")
@click.argument("game")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first game's seed.")
@click.option("--seats", type=int, metavar="N", help="[default: the map's count, else 2 and the most]")
@shared.map_file
@shared.game_options
@click.option(
    "--timeout",
    type=click.IntRange(1, MAX_MS // 1000),
    default=10,
    metavar="SECONDS",
    help="A game that takes longer to load, or for one step, counts as stuck.  [default: 10]",
)
def check_game(game: str, **flags: Any) -> None:
    """Find out whether a GAME's rules keep to what Arena relies on.

    GAME is an installed game, or FILE.py:CLASS. It is played at random, without bots. The checks include
    determinism, max_turns, and any JSON value as an action.
    Exits with 1 if a check fails or cannot be made. A warning fails nothing.
    """
    from arena.api import check_game as api
    from arena.views.text.game_checklist import describe_outcome, describe_step

    steps = []
    for step in api.check_game(game, **flags):
        click.echo(describe_step(step))
        steps.append(step)
    click.echo(f"\n{describe_outcome(game, steps)}")
    if any(step.mark in ("FAILED", "not tried") for step in steps):
        click.get_current_context().exit(EXIT_FAILED)
