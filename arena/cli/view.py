"""`arena view`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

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
def view(
    folder: Path, port: int | None, no_open: bool, site: Path | None, replays: str | None, with_logs: bool
) -> None:
    """Browse the run in DIR: its report, each bot's page and every replay.

    It serves this machine only, and follows a run in progress. With --export it writes a static site
    instead, which leaves out what the bots wrote.
    """
    from arena.store.files import STORE_FILE

    folder = folder.parent if folder.name == STORE_FILE else folder
    if site is not None:
        if port is not None:
            raise InputError("--export writes files and serves nothing. Leave out --port.")
        _export(folder, site, _replay_limit(replays), with_logs)
    elif replays is not None or with_logs:
        raise InputError("--replays and --with-logs belong to --export SITE. The server shows everything.")
    else:
        _serve(folder, port, browse=not no_open and sys.stdin.isatty() and sys.stdout.isatty())


def _replay_limit(text: str | None) -> int | None:
    if text is None:
        return _REPLAYS
    if text.lower() == "all":
        return None
    if not text.isdecimal() or len(text) > 12:
        raise InputError(f"--replays takes a number of matches or `all`, not {text!r}.")
    return int(text)


def _serve(folder: Path, port: int | None, *, browse: bool) -> None:
    import threading
    import webbrowser

    from arena.views.html.server import open_server
    from arena.views.progress import say

    with open_server(folder, port) as server:
        click.echo(server.address)
        say(f"Serving {folder}. Press Ctrl-C to stop.")
        if browse:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def _export(folder: Path, site: Path, replays: int | None, private: bool) -> None:
    from tqdm import tqdm

    from arena.views.html.addresses import INDEX
    from arena.views.html.publish import publish
    from arena.views.progress import LOG_INTERVAL, is_watched, say

    def progress(items: list[Any], unit: str) -> Iterable[Any]:
        pause = 0.2 if is_watched() else LOG_INTERVAL
        return tqdm(items, f"{unit.capitalize()}s", unit=unit, mininterval=pause, disable=not items)

    for remark in publish(folder, site, private=private, replays=replays, progress=progress):
        say(remark)
    if private:
        say("The site holds the bots' logs and notes, and paths on this machine. Mind who can read it.")
    else:
        say("Logs, debug notes, fault messages, params and paths are left out; --with-logs keeps them.")
    say(f"The site starts at {site / INDEX}")
