"""The work of `arena view`: serving a run's pages, or exporting them as a site."""

import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from arena.views.html.addresses import INDEX
from arena.views.html.publish import publish
from arena.views.html.server import open_server
from arena.views.progress import LOG_INTERVAL, is_watched, say


def serve(folder: Path, port: int | None, *, browse: bool) -> None:
    with open_server(folder, port) as server:
        print(server.address, flush=True)
        say(f"Serving {folder}. Press Ctrl-C to stop.")
        if browse:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def export_site(folder: Path, site: Path, replays: int | None, *, private: bool) -> None:
    def progress(items: list[Any], unit: str) -> Iterable[Any]:
        pause = 0.2 if is_watched() else LOG_INTERVAL
        return tqdm(items, f"{unit.capitalize()}s", unit=unit, mininterval=pause, disable=not items)

    remarks = publish(folder, site, private=private, replays=replays, progress=progress)
    if private:
        say("The site holds the bots' logs and notes, and paths on this machine. Mind who can read it.")
    else:
        say("Logs, debug notes, fault messages, params and paths are left out; --with-logs keeps them.")
    for remark in remarks:
        say(remark)
    say(f"The site starts at {site / INDEX}")
