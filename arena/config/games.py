"""Wherever a game is named, the path of a Python file or of an outside referee's YAML file may stand."""

import os
from os import PathLike
from pathlib import Path

from arena.config.referee import open_referee
from arena.registry import is_referee_file, open_engine


def open_game(game: str | PathLike[str], folder: Path = Path()) -> str:
    """Return the name under which the registry knows a game that the user has named, relative to `folder`."""
    if isinstance(game, str | PathLike) and is_referee_file(os.fspath(game)):
        return open_referee(folder / os.path.expanduser(game))
    return open_engine(game, folder)
