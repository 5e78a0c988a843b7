"""The commands `arena leaderboard` and `arena rate`."""

from collections.abc import Callable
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
@click.option("--where", metavar="EXPR", help="Only the matches that meet this condition.")
@click.option("--by", metavar="COLUMN", help="Split each bot's score by a fact, a metric, `map` or `seat`.")
@_format_option
def leaderboard(folder: Path, game: str | None, where: str | None, by: str | None, form: str) -> None:
    """Show the tables of the run in DIR, finished or not.

    --where and --by name columns of matches.csv, and may leave out `fact_` and `metric_`.

    \b
      arena leaderboard results/cup --by cells
      arena leaderboard results/cup --where "width < 20 and all(status == 'ok')"
    """
    from arena.api.tables import show_leaderboard

    show_leaderboard(folder, game, form, where, by)


def _columns_option(
    name: str, metavar: str, text: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(column.strip() for value in values for column in value.split(",") if column.strip())

    return click.option(name, metavar=metavar, multiple=True, callback=split, help=text)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@_columns_option("--players", "A,B", "The players' names.  [default: player_a,player_b]")
@_columns_option("--score", "S", "The result of A: 1, 0.5, 0, 1-0, 1/2-1/2, 0-1.  [default: score_a]")
@_columns_option("--winner", "W", "The winner's name or side, or tie or draw.")
@_columns_option("--loser", "L", "The loser's name, with --winner and without --players.")
@_columns_option("--points", "P,Q", "Each player's total, or one column with both. The higher wins.")
@_columns_option("--rank", "R,S", "Each player's place. The lower wins.")
@_columns_option("--match", "M", "With a row for each seat: the columns that tell the matches apart.")
@_columns_option("--seed", "S", "Games that agree in this, such as an opening, count as one observation.")
@click.option("--skip-invalid", is_flag=True, help="Leave out and count the rows without a usable result.")
@click.option("--anchor", metavar="BOT", help="Fix this bot at 1500.  [default: the mean is 1500]")
@_format_option
def rate(file: Path, anchor: str | None, form: str, skip_invalid: bool, **columns: tuple[str, ...]) -> None:
    """Rate the results in a CSV file. The options name its columns.

    A run's matches.csv needs none, nor does a table of player_a, player_b and score_a.

    \b
      arena rate battles.csv --players model_a,model_b --winner winner
      arena rate tennis.csv --winner winner_name --loser loser_name
      arena rate football.csv --players home,away --points home_goals,away_goals
      arena rate chess.csv --players White,Black --score Result
      arena rate races.csv --match race --players driver --rank position
    """
    from arena.analysis.result_columns import Columns
    from arena.api.tables import show_ratings

    show_ratings(file, Columns(**columns), anchor, form, skip_invalid=skip_invalid)
