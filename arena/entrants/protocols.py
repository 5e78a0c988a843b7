"""Checks what a bot's `protocol` requires: a game, options, a framework and installed packages."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.entrants.sources import is_bot_material
from arena.errors import InputError
from arena.registry import Adapter, adapter, protocols

_FRAMEWORK_DEPTH = 4


class Framework(Struct, frozen=True):
    """The user's own copy of a contest's Python modules."""

    folder: Path
    files: tuple[str, ...]


def usable_adapter(protocol: str) -> Adapter:
    found = adapter(protocol)
    for module, extra in found.extras.items():
        if find_spec(module) is None:
            raise InputError(
                f"the protocol {protocol} needs the package {module}. "
                f"Run `pip install {module}`, or install Arena with its extra [{extra}]."
            )
    return found


def evident_protocol(path: Path) -> str | None:
    """The protocol of a bot that has its contest's usual file name and lies in a copy of that framework."""
    for protocol in protocols():
        known = adapter(protocol)
        candidates = (
            [path / name for name in known.loads] if path.is_dir() else [path] * (path.name in known.loads)
        )
        if known.framework_file and any(
            each.is_file() and each.with_name(known.framework_file).is_file() for each in candidates
        ):
            return protocol
    return None


def check_fit(protocol: str, game: str, options: Mapping[str, Any] | None = None) -> None:
    wanted = adapter(protocol)
    if wanted.game != game:
        raise InputError(f"the protocol {protocol} is for {wanted.game}, not {game}.")
    for key, value in wanted.options.items():
        if options is not None and options[key] != value:
            raise InputError(
                f"the protocol {protocol} needs the option {key}={value}. "
                f"Add `options: {{{key}: {value}}}`, or --option {key}={value}."
            )


def find_framework(protocol: str, given: Path | None, home: Path) -> Framework | None:
    """Find the protocol's framework in or below the `given` folder, or else beside the bot."""
    if not (mark := adapter(protocol).framework_file):
        return None
    patterns = ["*/" * depth + mark for depth in range(_FRAMEWORK_DEPTH if given else 1)]
    for pattern in patterns:
        if found := sorted((given or home).glob(pattern)):
            folder = found[0].parent
            modules = filter(is_bot_material, folder.glob("*.py"))
            loaded = {name.lower() for name in adapter(protocol).loads}  # These are bots, not framework.
            return Framework(
                folder, tuple(sorted(each.name for each in modules if each.name.lower() not in loaded))
            )
    problem = (
        f"there is no {mark} in {given}" if given else f"the protocol {protocol} needs the contest's own code"
    )
    raise InputError(f"{problem}. Name the folder that holds its {mark} with `framework`.")


def find_loaded_file(names: list[str], folder: Path, files: Iterable[Path]) -> Path | None:
    """The file with one of these names that is nearest the top of the folder."""
    wanted = [name.lower() for name in names]
    found = sorted((file for file in files if file.name.lower() in wanted), key=lambda file: len(file.parts))
    if len(found) > 1 and len(found[0].parts) == len(found[1].parts):
        both = " and ".join(sorted(str(file.relative_to(folder)) for file in found[:2]))
        raise InputError(f"holds both {both}. Keep one, or name it with `command: python FILE`.", file=folder)
    return found[0] if found else None
