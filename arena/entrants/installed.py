"""Where the code of Arena and its plugins is installed.

A wheel puts `arena.games` and `arena.bots` below the `arena` folder, but an editable install may leave them
beside it. Code that needs their files must therefore ask this module.
"""

from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from arena.registry import entry_points_text, plugin_modules

_OUR_PACKAGES = ("arena", "arena.games", "arena.bots")
_FORWARDER = """\
import sys
from importlib.util import module_from_spec, spec_from_file_location

spec = spec_from_file_location(__name__, {file!a})
if __name__ == __package__:
    spec.submodule_search_locations[:0] = __path__
sys.modules[__name__] = module = module_from_spec(spec)
spec.loader.exec_module(module)
"""
"""This module replaces itself with the real one. In a package, the forwarders beside it are still found first."""
_NAMESPACE = """\
import pkgutil

__path__ = pkgutil.extend_path({folders!a}, __name__)
"""
_WAYS_TO_ENGINES = ("arena.registry", "arena.games.interface")
_VERSION_CHECK = """\
import sys

if sys.version_info < (3, 11):
    raise ImportError("Arena's games need Python 3.11 or newer. Give the bot such a `python`, or use only the SDK.")
"""


@cache
def locations() -> dict[str, Path]:
    """The folder of each package of Arena and its plugins, or the file of a plugin that is a single module."""
    return {
        spec.name: Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        for spec in _specs()
        if spec.origin
    }


def _specs() -> Iterator[ModuleSpec]:
    names = {*_OUR_PACKAGES, *(module.partition(".")[0] for module in plugin_modules())}
    return filter(None, map(find_spec, sorted(names)))


def code_paths() -> Iterator[tuple[str, Path]]:
    """The folders and files that hold all that code, each with the name that it is imported by."""
    for name, path in locations().items():
        if name != "arena.bots":
            yield name, path
            continue
        # Users keep their own bots in a checkout's `bots` folder, so only these files and named folders are ours.
        yield name, path / "__init__.py"
        yield from ((f"{name}.{module}", path / f"{module}.py") for module in ("budget", "monte_carlo"))
        ours = {module.split(".")[2] for module in plugin_modules() if module.startswith("arena.bots.")}
        yield from ((f"{name}.{package}", path / package) for package in sorted(ours))


def lend_arena(folder: Path) -> None:
    """Fill a new folder so that any Python with it on PYTHONPATH finds this Arena and its plugins, and no more."""
    files = {
        "lent_arena-0.dist-info/METADATA": "Metadata-Version: 2.1\nName: lent-arena\nVersion: 0\n",
        "lent_arena-0.dist-info/entry_points.txt": entry_points_text(),
    }
    for spec in (*_specs(), *filter(None, map(find_spec, _WAYS_TO_ENGINES))):
        folders = list(spec.submodule_search_locations or ())
        code = _FORWARDER.format(file=spec.origin) if spec.origin else _NAMESPACE.format(folders=folders)
        name = spec.name.replace(".", "/") + ("/__init__.py" if folders else ".py")
        files[name] = _VERSION_CHECK + code if spec.name in _WAYS_TO_ENGINES else code
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
