"""A cluster's worker must have the same code as the client, so that both would play the same matches."""

import hashlib
import os
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from arena import system
from arena.entrants.installed import code_paths


def identity() -> dict[str, str]:
    """Describe Python, Arena and each plugin. The source is hashed, since two commits may share a version."""
    sources: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in code_paths():
        sources[name.partition(".")[0]].update(_modules(name, path))
    parts = {package: f"{package} (source {_hash(files)})" for package, files in sources.items()}
    parts["arena"] = f"Arena {version('bot-arena')} (source {_hash(sources['arena'])})"
    minor = ".".join(platform.python_version_tuple()[:2])
    # A bot's paths and commands are sent as they are, and would mean something else in the other family.
    return {"python": f"{platform.python_implementation()} {minor}", **parts, "system": system.FAMILY}


def difference(wanted: dict[str, str], found: dict[str, str]) -> str | None:
    """Say why a worker with the identity `found` cannot be used, or return None. Extra plugins do no harm."""
    for part, description in wanted.items():
        if found.get(part) != description:
            return (
                f"it has {found.get(part, f'no {part}')}, and this machine has {description}. "
                "Install the same there, and restart the worker."
            )
    return None


def _hash(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, file in sorted(files.items()):
        digest.update(os.fsencode(name) + b"\0" + file.read_bytes())
    return digest.hexdigest()[:8]


def _modules(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    """Yield the name and file of the module at `path`, or of each module in the package there."""
    if (path / "__init__.py").exists():
        for each in path.iterdir():
            # `code_paths` gives these two by themselves, since an install may keep them elsewhere.
            if (inner := f"{name}.{each.stem}") not in ("arena.games", "arena.bots"):
                yield from _modules(inner, each)
    elif path.suffix == ".py":
        yield name, path


AT_IMPORT = identity()
"""The client fetches this from a worker by its name, which works even if their Arenas differ."""
