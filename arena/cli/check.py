"""The command `arena check`."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared
from arena.cli.exits import EXIT_FAILED


@click.command()
@click.argument("game")
@click.argument("bot")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first match's seed.")
@shared.map_file
@shared.seats
@shared.game_options
@shared.turn_ms
@shared.bank_ms
@shared.sandbox
def check(
    game: str,
    bot: str,
    seed: int,
    map_file: Path | None,
    seats: int | None,
    options: dict[str, Any],
    turn_ms: int | None,
    bank_ms: int | None,
    sandbox: bool,
) -> None:
    """Find out, step by step, whether a bot is fit for a tournament.

    The steps are build, start, first turn, a whole match, reuse, determinism and time margin.
    BOT is a built-in bot, a PATH or a PATH@REV, and may end in :KEY=VALUE,... to set params.
    Exits with 1 if a step fails. A warning fails nothing.
    """
    from arena.api.check import check_bot
    from arena.config.settings import LimitSettings
    from arena.views.text.checklist import describe_outcome, describe_step

    limits = LimitSettings(turn_ms=turn_ms, bank_ms=bank_ms)
    steps = []
    for step in check_bot(
        game.lower(),
        bot,
        seed=seed,
        map_file=map_file,
        seats=seats,
        options=options,
        limits=limits,
        sandbox=sandbox,
    ):
        click.echo(describe_step(step))
        steps.append(step)
    click.echo(f"\n{describe_outcome(bot, steps)}")
    if any(step.mark == "FAILED" for step in steps):
        click.get_current_context().exit(EXIT_FAILED)
