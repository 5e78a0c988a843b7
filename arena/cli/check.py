"""The command `arena check`."""

from typing import Any

import click

from arena.cli import options as shared
from arena.cli.exits import EXIT_FAILED


@click.command()
@shared.game
@click.argument("bot")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first match's seed.")
@shared.seats
@shared.match_flags
def check(bot: str, **flags: Any) -> None:
    """Find out, step by step, whether a bot is fit for a tournament.

    The steps are build, start, first turn, a whole match, reuse, determinism and time margin.
    BOT is a built-in bot, a PATH or a PATH@REV, and may end in :KEY=VALUE,... to set params.
    Exits with 1 if a step fails. A warning fails nothing.
    """
    from arena.api.check import check_bot
    from arena.config.flags import MatchFlags
    from arena.views.text.checklist import describe_outcome, describe_step

    steps = []
    for step in check_bot(bot, MatchFlags(**flags)):
        click.echo(describe_step(step))
        steps.append(step)
    click.echo(f"\n{describe_outcome(bot, steps)}")
    if any(step.mark == "FAILED" for step in steps):
        click.get_current_context().exit(EXIT_FAILED)
