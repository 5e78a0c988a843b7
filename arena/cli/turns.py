"""The command `arena turns`."""

import sys
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--game", help="Only this game. FILE.py:CLASS also runs that file, for --observations.")
@click.option("--bot", help="Only this bot's moves.")
@click.option("--observations", is_flag=True, help="Add what the bot was shown in each turn.")
def turns(folder: Path, game: str | None, bot: str | None, observations: bool) -> None:
    """Print every move of the run in DIR as JSON Lines.

    A line has the match, turn, seat, bot, action and ms, and the metrics that the bot reported.
    """
    from arena.api.turns import write_turns

    write_turns(folder, game, bot, observations=observations, out=sys.stdout.buffer)
