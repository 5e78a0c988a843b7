"""Turns the paths that a sandbox shows, and those that it hides, into bubblewrap's arguments."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path


def read_only_view(shown: Iterable[Path], private: Collection[Path]) -> list[str]:
    """Each path of `shown` appears where it is on this machine. `private` paths must have their links resolved.

    The nearest listed folder above a file decides. So an environment inside the home folder is visible, and a
    home folder inside /usr is hidden.
    """
    links: dict[Path, str] = {}
    rules = dict.fromkeys(filter(os.path.exists, private), False)
    rules |= {_resolve(path, links): True for path in shown if os.path.exists(path)}

    def is_parent_visible(path: Path) -> bool:
        return next((rules[each] for each in path.parents if each in rules), False)

    words: list[str] = []
    remounts: list[str] = []
    for path, is_shown in sorted(rules.items()):  # Sorting puts a folder before its contents.
        if is_shown == is_parent_visible(path):
            continue
        if is_shown or not path.is_dir():
            words += ["--ro-bind", str(path) if is_shown else os.devnull, str(path)]
        else:
            words += ["--tmpfs", str(path)]
            remounts += ["--remount-ro", str(path)]
    for link, target in sorted(links.items()):
        if not is_parent_visible(link):
            words += ["--symlink", target, str(link)]
    return words + remounts


def _resolve(path: Path, links: dict[Path, str]) -> Path:
    """The real path of something that exists. The links on the way to it are added to `links`."""
    real = Path("/")
    for part in path.parts[1:]:
        real = real.parent if part == ".." else real / part
        if real.is_symlink():
            links[real] = os.readlink(real)
            real = _resolve(real.parent / links[real], links)
    return real
