"""`arena leaderboard` and `arena rate`."""

import sys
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
    from arena.analysis.summary import summarise
    from arena.analysis.tables import leaderboard_table
    from arena.views.files.export import WRITERS
    from arena.views.text.standings import show_summary

    summary = summarise(folder)
    if form == "table":
        show_summary(summary, game)
    else:
        WRITERS[form](leaderboard_table(summary, game), sys.stdout)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--anchor", metavar="BOT", help="Fix this bot at 1500.  [default: the mean is 1500]")
@_format_option
def rate(file: Path, anchor: str | None, form: str) -> None:
    """Rate results from elsewhere.

    FILE is a CSV file with the columns player_a, player_b and score_a (1, 0.5 or 0).
    """
    from arena.analysis.rate import rate_file
    from arena.analysis.tables import LEADERBOARD, Table, leaderboard_row
    from arena.views.escaping import printable
    from arena.views.files.export import WRITERS
    from arena.views.text.standings import show_standings

    standings = rate_file(file, anchor)
    if form == "table":
        show_standings(file.name, standings, {})
        return
    for warning in standings.warnings:
        click.echo(printable(f"Warning: {warning}"), err=True)
    WRITERS[form](Table(LEADERBOARD, [leaderboard_row("", row) for row in standings.rows]), sys.stdout)
