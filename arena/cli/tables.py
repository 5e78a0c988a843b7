"""The commands `arena leaderboard` and `arena rate`."""

from pathlib import Path

import click

_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json", "markdown"], case_sensitive=False),
    default="table",
    show_default=True,
)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--game", help="Only this game, or `overall`.")
@_format_option
def leaderboard(folder: Path, game: str | None, form: str) -> None:
    """Show the tables of the run in DIR, finished or not."""
    from arena.api.tables import show_leaderboard

    show_leaderboard(folder, game, form)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--anchor", metavar="BOT", help="Fix this bot at 1500.  [default: the mean is 1500]")
@_format_option
def rate(file: Path, anchor: str | None, form: str) -> None:
    """Rate results from elsewhere.

    FILE is a CSV file with the columns player_a, player_b and score_a (1, 0.5 or 0).
    """
    from arena.api.tables import show_ratings

    show_ratings(file, anchor, form)
