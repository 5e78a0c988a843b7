"""The command `arena diff`."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared


@click.command()
@click.argument("game")
@click.argument("new")
@click.argument("old", required=False)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first game's seed.")
@click.option(
    "--games",
    type=click.IntRange(min=1),
    metavar="N",
    help="Try this many whole games.  [default: about 2,000 positions]",
)
@shared.map_file
@shared.seats
@shared.game_options
@shared.turn_ms
@shared.bank_ms
@shared.sandbox
@shared.workers
def diff(
    game: str,
    new: str,
    old: str | None,
    seed: int,
    games: int | None,
    map_file: Path | None,
    seats: int | None,
    options: dict[str, Any],
    turn_ms: int | None,
    bank_ms: int | None,
    sandbox: bool,
    workers: int | None,
) -> None:
    """Show the first position in which two versions of a bot choose differently.

    NEW and OLD are each a built-in bot, a PATH or a PATH@REV, and may end in :KEY=VALUE,... to set
    params. OLD defaults to NEW at HEAD. Exits with 0 if they agree in all games tried, and else with 1.
    """
    from arena.analysis.commands import flags, option_flags
    from arena.api.diff import compare
    from arena.config.settings import LimitSettings
    from arena.entrants.finding import with_revision
    from arena.views.text.difference import describe_comparison

    game = game.lower()
    if old is None:
        old = with_revision(new, "HEAD", game, Path.cwd())
    comparison = compare(
        game,
        new,
        old,
        seed=seed,
        games=games,
        map_file=map_file,
        seats=seats,
        options=options,
        limits=LimitSettings(turn_ms=turn_ms, bank_ms=bank_ms),
        workers=workers,
        sandbox=sandbox,
    )
    settings = flags(map=map_file, seats=seats, turn_ms=turn_ms, bank_ms=bank_ms) + option_flags(options)
    command = ["arena", "diff", game, new, old, *settings, *flags(sandbox=sandbox)]
    click.echo(describe_comparison(comparison, command, flags(seed=seed, games=games)))
    click.get_current_context().exit(0 if comparison.passed else 1)
