"""Checks what a bot's `protocol` requires: a game, options, a framework and installed packages."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.entrants.candidates import explain_choice, ranked
from arena.entrants.mentions import MAX_SCANNED_BYTES
from arena.entrants.sources import is_bot_material
from arena.errors import InputError
from arena.registry import Adapter, adapter, protocols

_FRAMEWORK_DEPTH = 4
_OWN_PROTOCOL_SIGN = re.compile(r"(import|from) arena\b|['\"]ready\\?['\"]|[({] *ready *[=:]")
"""A bot of Arena's protocol uses the SDK, or else writes the key `ready` itself."""


class Framework(Struct, frozen=True):
    """The user's own copy of a contest's Python modules, and of their data."""

    folder: Path
    files: tuple[str, ...]
    note: str = ""
    """Says which other copies were passed over."""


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


def refuse_contest_bot(bot: Path, files: Collection[Path]) -> None:
    """Refuse a bot that has no `protocol`, if it is written for a contest's framework and not for Arena."""
    for protocol in protocols():
        known = adapter(protocol)
        if (
            known.signature
            and any(re.search(known.signature, source_of(file)) for file in files if file.suffix == ".py")
            and not any(_OWN_PROTOCOL_SIGN.search(source_of(file)) for file in files)
        ):
            raise InputError(
                f"is written for the protocol {protocol}. Add `--protocol {protocol} --framework DIR`, with the "
                f"folder of {known.framework_file}, or give `protocol` and `framework` in its entry or bot.yaml.",
                file=bot,
            )


def find_framework(protocol: str, given: Path | None, home: Path) -> Framework | None:
    """Find the protocol's framework in or below the `given` folder, or else beside the bot."""
    known, top = adapter(protocol), given or home
    if not (mark := known.framework_file):
        return None
    depths = range(1 if (top / mark).exists() or not given else _FRAMEWORK_DEPTH)
    if not (found := ranked((file for depth in depths for file in top.glob("*/" * depth + mark)), [mark])):
        problem = (
            f"there is no {mark} in {given}"
            if given
            else f"the protocol {protocol} needs the contest's own code"
        )
        raise InputError(f"{problem}. Name the folder that holds its {mark} with `framework` or --framework.")
    folder, bots = found[0].file.parent, {name.lower() for name in known.loads}
    files = (file for pattern in ("*.py", *known.framework_data) for file in folder.glob(pattern))
    names = (file.relative_to(folder).as_posix() for file in files if is_bot_material(file))
    return Framework(
        folder,
        tuple(sorted(name for name in names if name.lower() not in bots)),
        explain_choice(found[0], found[1:], top).replace("Chose", "Chose the framework of", 1),
    )


def templates_in(framework: Framework, known: Adapter) -> list[Path]:
    """The blank bots that a framework hands out: beside its modules, or in a folder such as agents/template."""
    patterns = [place + name for name in known.loads for place in ("", "*/*template*/")]
    return [file for pattern in patterns for file in framework.folder.glob(pattern) if file.is_file()]


def source_of(file: Path) -> str:
    """The start of a file, as text. If it cannot be read, that is reported when it is copied."""
    with suppress(OSError), file.open("rb") as content:
        return content.read(MAX_SCANNED_BYTES).decode(errors="replace")
    return ""
