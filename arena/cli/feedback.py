"""The command `arena feedback`."""

from pathlib import Path

import click

from arena.cli.options import game_files
from arena.cli.view import replay_limit

_REPLAYS = 20


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="FOLDER", type=click.Path(path_type=Path), help="Where the pages go."
)
@click.option("--replays", metavar="N|all", help=f"At most N for each team and game.  [default: {_REPLAYS}]")
@game_files
def feedback(folder: Path, out: Path, replays: str | None) -> None:
    """Write private feedback on the run in DIR, as FOLDER/<team>/index.html.

    Each team's folder has its own scores, faults, logs and lost matches, and nothing private of
    any other team. It replaces earlier feedback in FOLDER.
    """
    from arena.api.view import export_feedback

    export_feedback(folder, out, replay_limit(replays, _REPLAYS))
