"""The work of `arena view` and `arena feedback`: serving a run's pages, or exporting them."""

import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from arena.store.files import STORE_FILE
from arena.views.html.addresses import INDEX
from arena.views.html.feedback import write_feedback
from arena.views.html.publish import publish
from arena.views.html.server import open_server
from arena.views.progress import LOG_INTERVAL, is_watched, say


def serve(folder: Path, port: int | None, *, browse: bool) -> None:
    with open_server(_run_folder(folder), port) as server:
        print(server.address, flush=True)
        say(f"Serving {folder}. Press Ctrl-C to stop.")
        if browse:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def export_site(folder: Path, site: Path, replays: int | None, *, private: bool) -> None:
    remarks = publish(_run_folder(folder), site, private=private, replays=replays, progress=_progress)
    if private:
        say("The site holds the bots' logs and notes, and paths on this machine. Mind who can read it.")
    else:
        say("Logs, debug notes, fault messages, params and paths are left out; --with-logs keeps them.")
    for remark in remarks:
        say(remark)
    say(f"The site starts at {site / INDEX}")


def export_feedback(folder: Path, out: Path, replays: int | None) -> None:
    teams, failures = write_feedback(_run_folder(folder), out, replays, _progress)
    if failures:
        say(f"{len(failures):,} replays could not be made. The first: {failures[0]}")
    say(f"{out} has a folder for each of {teams:,} teams. Give each team only its own.")


def _run_folder(place: Path) -> Path:
    return place.parent if place.name == STORE_FILE else place


def _progress(items: list[Any], unit: str) -> Iterable[Any]:
    pause = 0.2 if is_watched() else LOG_INTERVAL
    return tqdm(items, f"{unit.capitalize()}s", unit=unit, mininterval=pause, disable=not items)
