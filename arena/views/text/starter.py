"""What `arena new` says after it has written a bot."""

from collections.abc import Sequence
from pathlib import Path

from arena.views.escaping import path_argument, printable


def show_next_steps(game: str, folder: Path, files: Sequence[str], rival: str, tournament: str) -> None:
    commands = [f"arena check {game} .", f"arena play {game} . {rival}", f"arena run {tournament}"]
    if not folder.samefile("."):
        commands.insert(0, f"cd {path_argument(folder)}")
    print(printable(f"Wrote {', '.join(files)}.\nYour bot is {folder / files[0]}. Next:\n"))
    print(printable("\n".join(f"  {command}" for command in commands)))
