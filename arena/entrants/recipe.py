"""From a bot's path and keys to a recipe: its files, and how to build and start it."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, structs

from arena.config.document import Document
from arena.config.paths import expand, is_pattern
from arena.config.settings import BotFile, overlay
from arena.entrants.git.repository import ignored_paths
from arena.entrants.git.vetting import ignored_if_harmless
from arena.entrants.launching import (
    PYTHON_WORDS,
    check_startable,
    command_for,
    command_words,
    find_python,
    main_file,
    programs,
)
from arena.entrants.mentions import Mentions
from arena.entrants.protocols import (
    Framework,
    evident_protocol,
    find_framework,
    find_loaded_file,
    usable_adapter,
)
from arena.entrants.references import Reference, python_path, references
from arena.entrants.sandbox import confinement
from arena.entrants.sandbox.confinement import Confinement
from arena.entrants.sources import BOT_FILE, folder_files, follow, is_bot_material
from arena.entrants.unpacking import as_sent, unwrap
from arena.errors import InputError, reading_bot_files
from arena.games.interface import Json
from arena.registry import OWN_PROTOCOL


class Origin(Struct, frozen=True):
    """What sets an old version's recipe apart. Names are relative to the recipe's root."""

    shown_root: str
    """Stands for the root in tracebacks, in the form that `git show` takes: `v1.0:bots/`."""
    python_path: tuple[tuple[str, str], ...]
    """Each folder on PYTHONPATH that leads into the repository, and the name of what takes its place."""
    redirected: tuple[tuple[str, str], ...]
    """The files that are reached that way: the full path of each in the working tree, and its name."""
    lent: frozenset[str]
    """The files that are not from the revision."""


class Surroundings(NamedTuple):
    """What a recipe depends on beyond the bot's files. The defaults are right for the working tree."""

    search_path: list[Path]
    ignored_in: Callable[[Path], set[Path]] = ignored_paths
    authored: Callable[[Path], Path] = Path
    """From a folder to its counterpart in the working tree, where interpreters are."""
    others: frozenset[Path] = frozenset()
    """The other bots that the same pattern found, with links resolved. It gets no file of theirs."""
    confined: bool = False
    """Whether it gets no file at all from outside itself, but for those that the tournament file names."""
    sandbox: tuple[Path, ...] = ()
    """If the bot is to run in the sandbox, the user's folders that it was found in."""


def surroundings(base: Path, *, sandbox: bool) -> Surroundings:
    """Those of a bot in the working tree."""
    if sandbox:
        return Surroundings(python_path(), ignored_if_harmless, sandbox=(base,))
    return Surroundings(python_path())


class Recipe(Struct, frozen=True):
    root: Path
    """A folder that holds all of `files`."""
    files: tuple[str, ...]
    home: str
    """The folder that the bot runs in, relative to `root`."""
    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    python: str | None = None
    """The interpreter's path, if it is not Arena's."""
    in_place: tuple[Path, ...] = ()
    """Files that the bot reaches by their full paths. They count for its version, but are not copied."""
    origin: Origin | None = None
    """None for a bot in the working tree."""
    protocol: str | None = None
    """None for Arena's own."""
    framework: Framework | None = None
    zip_root: str = ""
    """Stands for the root in tracebacks, if that was unpacked from a zip or a cluster's parcel."""
    sandbox: tuple[Path, ...] = ()
    """If it runs in the sandbox, the user's folders that it was found in, which no bot may see."""
    python_path: tuple[str, ...] = ()
    """If it has come from another machine, the folders on PYTHONPATH there."""

    def shown_root(self) -> str:
        return self.origin.shown_root if self.origin else os.path.join(self.zip_root or self.root, "")

    def shown_home(self) -> str:
        return os.path.normpath(self.shown_root() + self.home)

    def copied_files(self) -> list[str]:
        redirected = self.origin.redirected if self.origin else ()
        return list(dict.fromkeys([*self.files, *(name for _, name in redirected)]))


@reading_bot_files()
def make_recipe(
    path: Path | None, keys: BotFile, base: Path, around: Surroundings | None = None
) -> tuple[Recipe, dict[str, Any]]:
    """The recipe and params for a file, a folder, or (with no path) a command run in `base`."""
    around = around or Surroundings(python_path())
    if path and path.name == BOT_FILE:
        path = path.parent
    if path is None:
        return _make_recipe(None, keys, base, around, base)
    if around.sandbox:
        confinement.refuse_links(path, path.parent)
        around = around._replace(sandbox=(*around.sandbox, around.authored(path)))
        if keys.python:
            bots = map(around.authored, [path, *around.others])
            confinement.refuse_own_python(find_python(keys.python, base), bots)
    given = [word for key in (keys.command, keys.build) if key for word in command_words(key, "command")]
    inner, unpacked = unwrap(path, given)
    around = around._replace(confined=around.confined or bool(unpacked))
    try:
        recipe, params = _make_recipe(inner, keys, base, around, [path, *unpacked][-1])
    except InputError as error:
        raise InputError(as_sent(str(error), unpacked)) from None
    return structs.replace(recipe, zip_root=as_sent(str(recipe.root), unpacked) if unpacked else ""), params


def _limit(own: Path, around: Surroundings) -> Callable[[Path], bool]:
    """Says which files a bot may bring by naming them."""
    if not (around.confined or around.others):
        return lambda _: True
    own = own.resolve()

    def may_have(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real.is_relative_to(own) or (
            not around.confined and around.others.isdisjoint([real, *real.parents])
        )

    return may_have


def _confine(own: Path | None, given: BotFile, home: Path, base: Path, around: Surroundings) -> Confinement:
    """Only the tournament's keys count here, never the bot's own."""
    words = [word for key in (given.command, given.build) if key for word in command_words(key, "command")]
    argued = (each.path for each in _arguments(words, given.params, home, []))
    listed = [path for each in given.files or () for path in expand(each, home) or expand(each, base)]
    return Confinement(
        own, home, [*(path for path in argued if path.resolve() not in around.others), *listed]
    )


def _make_recipe(
    path: Path | None, given: BotFile, base: Path, around: Surroundings, own: Path
) -> tuple[Recipe, dict[str, Any]]:
    is_folder = path is not None and path.is_dir()
    home = base if path is None else path if is_folder else path.parent
    confined = _confine(path and own, given, home, base, around) if around.sandbox else None
    may_have = confined.may_have if confined else _limit(own, around)
    keys = _with_bot_file(given, home if is_folder else None, base, may_have, sandbox=bool(confined))
    protocol = None if (keys.protocol or OWN_PROTOCOL).lower() == OWN_PROTOCOL else str(keys.protocol).lower()
    if path and not keys.protocol and keys.command is None:
        protocol = evident_protocol(path)
    loads = usable_adapter(protocol).loads if protocol else []
    build = command_words(keys.build, "build") if keys.build else ()
    products = around.ignored_in(home) if build else set()
    left_out = products | confined.stray_links() if confined else products
    files = set(filter(may_have, folder_files(home, left_out))) if is_folder else set()
    if keys.command is not None:
        command = command_words(keys.command, "command")
    else:
        assert path is not None
        main = find_loaded_file(loads, home, files) or main_file(home, files, loads) if is_folder else path
        command = command_for(main, home)
    if loads and not (len(command) == 2 and command[0] in PYTHON_WORDS):
        raise InputError(f"the protocol {protocol} plays a Python file, such as {loads[0]}. Name one.")
    start = [Reference(file) for file in (files if is_folder else filter(None, [path]))]
    start += _arguments([*command, *build], keys.params, home, around.search_path)
    reached = follow(start, home, around.search_path, may_have)
    if is_folder:  # its own files are settled, and a build's products must stay out
        reached = {each for each in reached if each.in_place or not each.path.is_relative_to(home)}
    # What an earlier build left must not pass for up to date.
    stale = {each for each in programs(command, home) if not products.isdisjoint([each, *each.parents])}
    reached = {each for each in reached if each.path not in stale}
    for pattern in keys.files or ():
        if not (found := expand(pattern, home) or expand(pattern, base)):
            raise InputError(
                f"`files` names {pattern!r}, but there is no such file in {home}. Check the path."
            )
        listed = (Reference(each, os.path.isabs(pattern)) for each in found)
        reached |= follow(
            listed, home, around.search_path, may_have if confined or given.files is None else lambda _: True
        )
    if confined:  # its own files are in the copy, and the originals stay out of sight
        reached = {each for each in reached if not (each.in_place and confined.is_own(each.path))}
        confinement.refuse_long(max(command, build, key=len))
    files |= {each.path for each in reached if not each.in_place}
    if not build:
        check_startable(command[0], home)
    root = Path(os.path.commonpath([home, *(file.parent for file in files)]))
    named = around.authored(Path(keys.framework)) if keys.framework else None
    framework = find_framework(protocol, named, around.authored(home)) if protocol else None
    if confined and protocol and framework and not given.framework:
        mark = usable_adapter(protocol).framework_file
        framework = confinement.own_framework(framework, mark, path and around.authored(own))
    recipe = Recipe(
        root,
        tuple(sorted(str(file.relative_to(root)) for file in files)),
        str(home.relative_to(root)),
        command,
        build,
        find_python(keys.python, around.authored(home)) if keys.python else None,
        tuple(sorted(each.path for each in reached if each.in_place)),
        protocol=protocol,
        framework=framework,
        sandbox=around.sandbox,
    )
    return recipe, keys.params or {}


def _with_bot_file(
    given: BotFile, folder: Path | None, base: Path, may_have: Callable[[Path], bool], *, sandbox: bool
) -> BotFile:
    """The tournament's keys over the bot's own. Each file's paths are relative to that file."""
    keys = structs.replace(
        given,
        python=given.python and find_python(given.python, base),
        framework=given.framework and os.path.abspath(base / os.path.expanduser(given.framework)),
    )
    if folder is None or not (folder / BOT_FILE).exists() or not may_have(folder / BOT_FILE):
        return keys
    own = Document.from_file(folder / BOT_FILE).read(BotFile)
    if sandbox and own.files:  # its folder is all that it can get, and a pattern could search the whole disk
        own.files = [name for name in own.files if not is_pattern(name, folder)]
    if sandbox and own.python and not keys.python:
        own.python = confinement.chosen_python(own.python, folder / BOT_FILE)
    if own.framework and not keys.framework:
        own.framework = os.path.abspath(folder / os.path.expanduser(own.framework))
        if not may_have(Path(own.framework)):
            raise InputError(
                "names a `framework` outside the bot. Name it in the tournament file.", file=folder / BOT_FILE
            )
    return overlay(own, keys)


def _arguments(words: list[str], params: Json, home: Path, search_path: list[Path]) -> list[Reference]:
    """What a command's words and the params name, as in `-m module`, `--book=FILE` and `sh -c "..."`."""
    texts = {part for word in words for part in (word, *re.split(r"[\s=]+", word))} | set(_texts_in(params))
    modules = {(0, word) for word in texts if re.fullmatch(r"\w[\w.]*", word)}
    said = Mentions(frozenset(modules), frozenset(text for text in texts if text.isprintable()))
    return [
        each for each in references(said, home / "command", home, search_path) if is_bot_material(each.path)
    ]


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
