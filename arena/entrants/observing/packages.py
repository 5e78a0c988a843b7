"""Says which version of a package a bot's interpreter would import."""

import glob
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Self

from arena.entrants.launching import ask_program
from arena.entrants.sources import folder_files
from arena.hashing import file_hash, hash_text
from arena.pathnames import decode_names

_PRINT_SEARCH_PATH = "import sys; print('\\n'.join(sys.path))"


def is_third_party(name: str) -> bool:
    """Python's and Arena's own modules count for a version in other ways."""
    return name.isidentifier() and name not in sys.stdlib_module_names and name not in ("arena", "__main__")


def package_part(name: str) -> str:
    """What a package is called among the parts of a version, and when it has changed."""
    return f"the package {name}"


class Packages:
    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = list(folders)
        self._owners: dict[str, list[Distribution]] = defaultdict(list)
        for distribution in distributions(path=self._folders):
            listed = [line.partition("/")[0].partition(".")[0] for line in _installed_files(distribution)]
            for name in {*listed, *(distribution.read_text("top_level.txt") or "").split()}:
                self._owners[name].append(distribution)

    @classmethod
    def of_interpreter(cls, python: str, python_path: Sequence[str]) -> Self:
        # This also runs for a bot in the sandbox, so it must not start in a bot's folder.
        own = decode_names(
            ask_program([python, "-E", "-Xutf8", "-c", _PRINT_SEARCH_PATH], "/").stdout
        ).splitlines()
        return cls(list(filter(os.path.isabs, [*python_path, *own])))

    def names(self) -> list[str]:
        """The names by which the listed packages are imported."""
        return sorted(name for name in self._owners if name.isidentifier() and name != "__pycache__")

    def state(self, name: str) -> str:
        """A hash that changes with the package, also if other code is installed under the same version number."""
        owners = self._owners.get(name) or list(distributions(name=name, path=self._folders))
        installs = sorted((each.version or "", _installed_files(each)) for each in owners)
        is_listed = any(files for _, files in installs)
        return hash_text(installs, [] if is_listed else self._loose_files(name))

    def _loose_files(self, name: str) -> list[str]:
        """What stands for a package that no installer has listed."""
        for folder in self._folders:
            found = [
                Path(folder, each)
                for text in (name, f"{name}.*")
                for each in glob.glob(text, root_dir=folder)
            ]
            if found and not folder.endswith(("site-packages", "dist-packages")):
                return [ascii(folder)]  # The hook logs such modules one by one.
            if found:
                files = [
                    file
                    for path in found
                    for file in (folder_files(path, set()) if path.is_dir() else [path])
                ]
                return sorted(map(file_hash, files))
        return []


def _installed_files(distribution: Distribution) -> list[str]:
    """The lines of its RECORD, with their hashes, except those that depend on where and how it was installed."""
    lines = (distribution.read_text("RECORD") or "").splitlines()
    return sorted(
        line for line in lines if not (line.startswith("..") or ".dist-info/" in line or ".pyc," in line)
    )
