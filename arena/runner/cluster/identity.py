"""What a cluster's worker must have in common with the client, for its matches to count as the same."""

import hashlib
import os
import platform
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from arena.registry import plugin_packages


def identity() -> dict[str, str]:
    """Words for each part. Two commits may share a version number, so the source is hashed."""
    parts = {name: f"{name} (source {_source_hash(name)})" for name in plugin_packages()}
    parts["arena"] = f"Arena {version('bot-arena')} (source {_source_hash('arena')})"
    minor = ".".join(platform.python_version_tuple()[:2])
    return {"python": f"{platform.python_implementation()} {minor}", **parts}


def difference(wanted: dict[str, str], found: dict[str, str]) -> str | None:
    """Why a worker with `found` is unfit. It may have more plugins than the client."""
    for part, words in wanted.items():
        if found.get(part) != words:
            return (
                f"it has {found.get(part, f'no {part}')}, and this machine has {words}. "
                "Install the same there, and restart the worker."
            )
    return None


def _source_hash(package: str) -> str:
    digest = hashlib.sha256()
    if (spec := find_spec(package)) and spec.origin:
        origin = Path(spec.origin)
        for file in _modules(origin.parent) if spec.submodule_search_locations else [origin]:
            digest.update(os.fsencode(file.relative_to(origin.parent)) + b"\0" + file.read_bytes())
    return digest.hexdigest()[:8]


def _modules(package: Path) -> Iterator[Path]:
    # In a checkout, arena/bots is the top folder `bots`, which invites users to put theirs there.
    invites = package.parts[-2:] == ("arena", "bots")
    for path in sorted(package.iterdir()):
        if (path / "__init__.py").exists():
            yield from _modules(path)
        elif path.suffix == ".py" and (path.stem == "__init__" or not invites):
            yield path


AT_IMPORT = identity()
"""The client fetches this by its name, which needs no code of Arena's to be alike on both sides."""
