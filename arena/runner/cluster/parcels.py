"""A parcel carries a bot's recipe and unbuilt files to a worker. A match names the bot by the parcel's number."""

import os
import pickle
import shutil
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from arena.entrants.launching import check_startable, find_python
from arena.entrants.protocols import usable_adapter
from arena.entrants.recipe import Recipe
from arena.entrants.references import python_path
from arena.entrants.versions import framework_copy
from arena.errors import InputError
from arena.hashing import file_hash
from arena.match.spec import MatchSpec, Program, Seat


class _File(NamedTuple):
    content: bytes
    mode: int
    changed_ns: int
    """The time of change is kept, because `make` decides by it what to build."""


class _Parcel(NamedTuple):
    recipe: Recipe
    files: dict[str, _File]
    framework: dict[str, _File]
    in_place: dict[Path, str]
    """Files that the bot reaches by their full paths cannot be sent, so only their hashes are."""
    rebuild: bool


class Unpacked(NamedTuple):
    recipe: Recipe
    """The recipe for this machine."""
    originals: dict[str, str]
    """The client's path for each folder."""
    rebuild: bool


def pack(recipe: Recipe, copy: Path, *, rebuild: bool) -> bytes:
    python = recipe.python
    if python and shutil.which(name := os.path.basename(python)) == python:
        python = name  # The worker may have this interpreter in another folder.
    framework = recipe.framework
    parcel = _Parcel(
        structs.replace(recipe, python=python, python_path=tuple(map(str, python_path()))),
        _read(copy, recipe.copied_files()),
        _read(framework_copy(framework, copy), framework.files) if framework else {},
        {path: file_hash(path) for path in recipe.in_place},
        rebuild,
    )
    return zlib.compress(pickle.dumps(parcel), 1)


def unpack(data: bytes, root: Path) -> Unpacked:
    """Write a parcel's files. This raises `InputError` if this machine lacks something that the bot needs."""
    parcel: _Parcel = pickle.loads(zlib.decompress(data))
    recipe, framework, originals = parcel.recipe, parcel.recipe.framework, {}
    (root / recipe.home).mkdir(parents=True)
    _write(root, parcel.files)
    if framework:
        _write(folder := framework_copy(framework, root), parcel.framework)
        originals[str(folder)] = str(framework.folder)
        framework = structs.replace(framework, folder=folder)
    try:
        _check_needs(parcel, root)
        python = recipe.python and find_python(recipe.python, root)
    except InputError as error:
        raise InputError(f"for {recipe.shown_home()}, {error}") from None
    here = structs.replace(
        recipe, root=root, zip_root=recipe.shown_root(), framework=framework, python=python
    )
    if recipe.sandbox:
        here = structs.replace(here, sandbox=(*recipe.sandbox, root))
    return Unpacked(here, originals, parcel.rebuild)


def _check_needs(parcel: _Parcel, root: Path) -> None:
    recipe = parcel.recipe
    for path, wanted in parcel.in_place.items():
        if not (os.access(path, os.R_OK) and path.is_file() and file_hash(path) == wanted):
            raise InputError(
                f"the file {path} is missing or differs. The bot reaches it by that path, so it cannot "
                "travel. Put the same file there, or move it into the bot's folder."
            )
    if recipe.protocol:
        usable_adapter(recipe.protocol)
    check_startable((recipe.build or recipe.command)[:1], root / recipe.home)


def _read(folder: Path, names: Iterable[str]) -> dict[str, _File]:
    stats = {name: (folder / name).stat() for name in names}
    return {
        name: _File((folder / name).read_bytes(), stat.st_mode, stat.st_mtime_ns)
        for name, stat in stats.items()
    }


def _write(folder: Path, files: Mapping[str, _File]) -> None:
    for name, file in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        os.utime(path, ns=(file.changed_ns, file.changed_ns))
        path.chmod(file.mode & 0o777)


def stand_in(number: int) -> Program:
    """Make a placeholder for a bot's program, since the real one differs from machine to machine."""
    return Program([], str(number))


def with_programs(spec: MatchSpec, programs: list[Program]) -> MatchSpec:
    """Return the match with this machine's programs in place of the stand-ins."""

    def here(seat: Seat) -> Seat:
        return structs.replace(seat, program=programs[int(seat.program.folder)]) if seat.program else seat

    referee = spec.referee and structs.replace(spec.referee, seat=here(spec.referee.seat))
    return structs.replace(spec, seats=list(map(here, spec.seats)), referee=referee)
