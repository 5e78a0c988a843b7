"""The command `arena diff`."""

from typing import Any

import click

from arena.cli import options as shared


@click.command()
@shared.game
@click.argument("new")
@click.argument("old", required=False)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first game's seed.")
@click.option(
    "--games",
    type=click.IntRange(min=1),
    metavar="N",
    help="Try this many whole games.  [default: about 2,000 positions]",
)
@shared.seats
@shared.match_flags
@shared.workers
def diff(new: str, old: str | None, games: int | None, workers: int | None, **flags: Any) -> None:
    """Show the first position in which two versions of a bot choose differently.

    NEW and OLD are each a built-in bot, a PATH or a PATH@REV, and may end in :KEY=VALUE,... to set
    params. OLD defaults to NEW at HEAD. Exits with 0 if they agree in all games tried, and else with 1.
    """
    from arena.api.diff import show_difference
    from arena.config.flags import MatchFlags

    agree = show_difference(new, old, MatchFlags(**flags), games=games, workers=workers)
    click.get_current_context().exit(0 if agree else 1)
