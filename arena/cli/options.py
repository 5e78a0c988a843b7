"""Options that several commands share, so that each spells and explains them alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from arena.limits import MAX_MS, MAX_SEATS


def _assignments(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    from arena.config.params import parse_assignment

    return dict(map(parse_assignment, texts))


def _game_name(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    from arena.config.games import open_game

    return None if text is None else open_game(text)


def _map_path(_context: click.Context, _option: click.Parameter, text: str | None) -> Path | None:
    from arena.registry import RANDOM_MAP

    return None if text is None or text.lower() == RANDOM_MAP else Path(text)


OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)

game = click.argument("game", callback=_game_name)
game_files = click.option(
    "--game",
    metavar="FILE.py:CLASS",
    multiple=True,
    expose_value=False,
    callback=lambda context, option, texts: [_game_name(context, option, text) for text in texts],
    help="Run this game's file, to show its positions.",
)
map_file = click.option(
    "--map", "map_file", metavar="FILE", callback=_map_path, help="[default: generated from the seed]"
)
game_options = click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_assignments,
    help="One of the game's options.",
)
turn_ms = click.option("--turn-ms", type=click.IntRange(1, MAX_MS), metavar="N", help="Time for each turn.")
bank_ms = click.option(
    "--bank-ms", type=click.IntRange(0, MAX_MS), metavar="N", help="Extra time for the whole match."
)
sandbox = click.option(
    "--sandbox", is_flag=True, help="Keep the bots from your files and the network. It needs bubblewrap."
)
protocol = click.option(
    "--protocol",
    metavar="NAME",
    help="The contest's protocol, such as berkeley, of all bots but the built-in ones.",
)
framework = click.option(
    "--framework", metavar="DIR", help="The contest's own code, if that protocol needs it."
)
seats = click.option(
    "--seats", type=click.IntRange(1, MAX_SEATS), metavar="N", help="[default: the map's count, else 2]"
)
workers = click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Matches at a time.  [default: the usable cores]",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Play on this Dask cluster, such as tcp://lab1:8786."
)
fresh = click.option(
    "--fresh",
    is_flag=True,
    help="Build and play everything again, and keep the old store under another name.",
)


def match_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that all commands with `MatchFlags` have."""
    return _with_options(command, map_file, game_options, turn_ms, bank_ms, sandbox, protocol, framework)


def comparison_flags(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the options that `regress` and `tune` share."""
    return lambda command: _with_options(
        command,
        seats,
        click.option(
            "--filler", metavar="BOT", help="Takes any seats after the second.  [default: baseline]"
        ),
        click.option(
            "--map",
            metavar="FILE",
            multiple=True,
            help="May be repeated, or a pattern.  [default: generated]",
        ),
        click.option(
            "--from",
            "start",
            metavar="FILE",
            multiple=True,
            help="Play on from this saved position. May be repeated, or a pattern or folder.",
        ),
        game_options,
        turn_ms,
        bank_ms,
        sandbox,
        protocol,
        framework,
        workers,
        scheduler,
        click.option(
            "--out", metavar="DIR", help=f"Where the matches go.  [default: results/{name}-<game>-<bot>]"
        ),
        fresh,
        click.option("--json", "json_file", type=OUTPUT_FILE, help="Write the result as JSON."),
    )


def _with_options(command: Callable[..., None], *options: Callable[..., Any]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command
