"""Where the code of Arena and its plugins is installed.

A wheel puts `arena.games` and `arena.bots` below the `arena` folder, but an editable install may leave them
beside it. Code that needs their files must therefore ask this module.
"""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from arena.registry import plugin_modules

_OUR_PACKAGES = ("arena", "arena.games", "arena.bots")
_FORWARDER = """\
__path__.append({folder!a})
__file__ = {file!a}
with open(__file__, "rb") as _source:
    exec(compile(_source.read(), __file__, "exec"))
"""


@cache
def locations() -> dict[str, Path]:
    """The folder of each package of Arena and its plugins, or the file of a plugin that is a single module."""
    names = sorted({*_OUR_PACKAGES, *(module.partition(".")[0] for module in plugin_modules())})
    return {
        spec.name: Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        for spec in map(find_spec, names)
        if spec and spec.origin
    }


def code_paths() -> Iterator[tuple[str, Path]]:
    """The folders and files that hold all that code, each with the name that it is imported by."""
    for name, path in locations().items():
        if name != "arena.bots":
            yield name, path
            continue
        # Users keep their own bots in a checkout's `bots` folder, so only what an entry point names is ours.
        yield name, path / "__init__.py"
        ours = {module.split(".")[2] for module in plugin_modules() if module.startswith("arena.bots.")}
        yield from ((f"{name}.{package}", path / package) for package in sorted(ours))


def lend_arena(folder: Path) -> None:
    """Fill a new folder so that any Python with it on PYTHONPATH imports this Arena, and no package beside it."""
    for name in _OUR_PACKAGES:
        real = locations()[name]
        (package := folder.joinpath(*name.split("."))).mkdir(parents=True)
        forwarder = _FORWARDER.format(folder=str(real), file=str(real / "__init__.py"))
        (package / "__init__.py").write_text(forwarder, encoding="ascii")
