"""The command `arena view`."""

import sys
from pathlib import Path

import click

from arena.cli.options import game_files
from arena.errors import InputError

_REPLAYS = 200


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8470, or the next free one]"
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@click.option(
    "--export",
    "site",
    metavar="SITE",
    type=click.Path(path_type=Path),
    help="Write the pages to this folder.",
)
@click.option("--replays", metavar="N|all", help=f"Export at most N replays.  [default: {_REPLAYS}]")
@click.option(
    "--with-logs", is_flag=True, help="Also export stderr, debug notes, fault messages, params and paths."
)
@game_files
def view(
    folder: Path, port: int | None, no_open: bool, site: Path | None, replays: str | None, with_logs: bool
) -> None:
    """Browse the run in DIR: its report, each bot's page and every replay.

    It serves this machine only, and follows a run in progress. With --export it writes a static site
    instead, which leaves out what the bots wrote.
    """
    from arena.api.view import export_site, serve

    if site is not None:
        if port is not None:
            raise InputError("--export writes files and serves nothing. Leave out --port.")
        export_site(folder, site, replay_limit(replays, _REPLAYS), private=with_logs)
    elif replays is not None or with_logs:
        raise InputError("--replays and --with-logs belong to --export SITE. The server shows everything.")
    else:
        serve(folder, port, browse=not no_open and sys.stdin.isatty() and sys.stdout.isatty())


def replay_limit(text: str | None, default: int) -> int | None:
    if text is None:
        return default
    if text.lower() == "all":
        return None
    if not text.isdecimal() or len(text) > 12:
        raise InputError(f"--replays takes a number of matches or `all`, not {text!r}.")
    return int(text)
