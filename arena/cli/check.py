"""The command `arena check`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from arena.cli import options as shared
from arena.cli.exits import EXIT_FAILED


@click.command()
@click.argument("target", metavar="FILE | GAME")
@click.argument("bot", required=False)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="The first match's seed.")
@shared.seats
@shared.match_flags
@shared.workers
def check(target: str, bot: str | None, workers: int | None, **flags: Any) -> None:
    """Find out whether a bot, or each entrant in a tournament FILE, is fit to play.

    For one bot, the steps are build, start, first turn, a whole match, reuse, determinism and time margin.
    BOT is a built-in bot, a PATH or a PATH@REV, and may end in :KEY=VALUE,... to set params.
    The entrants of a FILE are built, started and asked for their first turns, with that file's settings.
    Exits with 1 if a step fails. A warning fails nothing.
    """
    from arena.config.games import open_game

    context = click.get_current_context()
    if bot is not None:
        passed = _check_bot(bot, game=open_game(target), **flags)
    elif not (target.lower().endswith((".yaml", ".yml", ".json")) or Path(target).is_fifo()):
        raise click.UsageError("Missing argument 'BOT'. Give a GAME and a BOT, or a tournament's FILE.yaml.")
    elif any(context.get_parameter_source(name) is ParameterSource.COMMANDLINE for name in flags):
        raise click.UsageError(
            "A FILE is checked with its own settings. Of the options, it takes only --workers."
        )
    else:
        passed = _check_file(target, workers)
    if not passed:
        context.exit(EXIT_FAILED)


def _check_bot(bot: str, **flags: Any) -> bool:
    from arena.api.check import check_bot
    from arena.config.flags import MatchFlags
    from arena.views.text.checklist import describe_outcome, describe_step

    steps = []
    for step in check_bot(bot, MatchFlags(**flags)):
        click.echo(describe_step(step))
        steps.append(step)
    click.echo(f"\n{describe_outcome(bot, steps)}")
    return all(step.mark != "FAILED" for step in steps)


def _check_file(file: str, workers: int | None) -> bool:
    from arena.api.check_tournament import check_tournament
    from arena.views.text.entrants import describe_vetting

    vetting = check_tournament(file, workers)
    click.echo(describe_vetting(vetting))
    return not any(event.failures for event in vetting.events)
