"""Makes a bot's recipe from its path and keys. A recipe lists its files, and says how to build and start it."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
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
    command_for_file,
    command_words,
    find_python,
    guess_for_folder,
    programs,
)
from arena.entrants.mentions import mentions_in_words
from arena.entrants.protocols import (
    Framework,
    evident_protocol,
    find_framework,
    usable_adapter,
)
from arena.entrants.references import Reference, python_path, references
from arena.entrants.sandbox import confinement
from arena.entrants.sandbox.confinement import Confinement
from arena.entrants.scripts import missing_module, through_link
from arena.entrants.shell_syntax import shell_advice
from arena.entrants.sources import BOT_FILE, check_depth, folder_files, follow, is_possible_output, is_wanted
from arena.entrants.unpacking import as_sent, unwrap
from arena.errors import InputError, reading_bot_files
from arena.games.interface import Json
from arena.presence import exists
from arena.registry import OWN_PROTOCOL

MAX_ENVIRONMENT_CHARACTERS = 16_000


class Origin(Struct, frozen=True):
    """What a recipe needs to know about an old version. File names are relative to the recipe's root."""

    shown_root: str
    """What tracebacks show in place of the root, in the form that `git show` takes: `v1.0:bots/`."""
    python_path: tuple[tuple[str, str], ...]
    """Each folder on PYTHONPATH that leads into the repository, with the name of its old form."""
    redirected: tuple[tuple[str, str], ...]
    """The files that the bot imports from those folders, each as its path in the working tree and its name."""
    borrowed: frozenset[str]
    """The files that come from the working tree, since git does not keep them."""
    repository: Path
    flaws: tuple[str, ...] = ()
    """The known ways in which it is not the bot of that revision, as sentences without their subject."""
    unknown: tuple[Path, ...] = ()
    """The files that it gets as they are today, and that may have changed since that revision."""


class RecipeContext(NamedTuple):
    """What a recipe depends on beyond the bot's files. The defaults are right for the working tree."""

    search_path: list[Path]
    ignored_in: Callable[[Path], set[Path]] = ignored_paths
    in_working_tree: Callable[[Path], Path] = Path
    """Gives a path's counterpart in the working tree, which is where interpreters and frameworks are found."""
    others: frozenset[Path] = frozenset()
    """The other bots that the same pattern found, with links resolved. This bot gets none of their files."""
    confined: bool = False
    """Whether the bot gets no file from outside itself, except those that the tournament file names."""
    sandbox: tuple[Path, ...] = ()
    """If the bot is to run in the sandbox, the user's folders that it was found in."""


def working_tree_context(base: Path, warn: Callable[[str], None], *, sandbox: bool) -> RecipeContext:
    """The context of a bot in the working tree."""
    if sandbox:
        return RecipeContext(python_path(), partial(ignored_if_harmless, warn), sandbox=(base,))
    return RecipeContext(python_path())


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
    """Set if this is an old version from git."""
    protocol: str | None = None
    """The bot's protocol, if it is not Arena's own."""
    framework: Framework | None = None
    zip_root: str = ""
    """What tracebacks show in place of the root, if that was unpacked from a zip or a cluster's parcel."""
    sandbox: tuple[Path, ...] = ()
    """If the bot runs in the sandbox, the user's folders that it was found in, which no bot may see."""
    python_path: tuple[str, ...] = ()
    """If the bot was sent from another machine, the folders on PYTHONPATH there."""
    environment: tuple[tuple[str, str], ...] = ()
    listed: frozenset[str] = frozenset()
    """The files that `files` names. These names are relative to `home`, or full paths, as in a version's parts."""
    guessed: frozenset[str] = frozenset()
    """The files that the bot only seems to use, named likewise."""
    possible_outputs: tuple[Path, ...] = ()
    """Full paths that the bot names, and that look like its logs or do not exist yet."""
    left_out: tuple[str, ...] = ()
    """Files that the bot names, but that git ignores and so are taken for products of its build."""
    start_note: str = ""
    """Is added to the message of a crash, since the bot may not have been started as its author meant."""
    build_note: str = ""
    """The same, for a failed build."""
    warnings: tuple[str, ...] = ()
    owner: str = ""
    """Sets apart the entrants of one bot, so that each gets a copy of its own. It is empty for a built-in bot."""

    @property
    def starts_python(self) -> bool:
        return self.command[0] in PYTHON_WORDS

    def shown_root(self) -> str:
        return self.origin.shown_root if self.origin else os.path.join(self.zip_root or self.root, "")

    def shown_home(self) -> str:
        return os.path.normpath(self.shown_root() + self.home)

    def copied_files(self) -> list[str]:
        redirected = self.origin.redirected if self.origin else ()
        return list(dict.fromkeys([*self.files, *(name for _, name in redirected)]))


@reading_bot_files()
def make_recipe(
    path: Path | None, keys: BotFile, base: Path, context: RecipeContext | None = None
) -> tuple[Recipe, dict[str, Any]]:
    """The recipe and params for a file, a folder, or (with no path) a command run in `base`."""
    context = context or RecipeContext(python_path())
    if path and path.name == BOT_FILE:
        path = path.parent
    if path is None:
        return _make_recipe(None, keys, base, context, base)
    if context.sandbox:
        confinement.refuse_links(path, path.parent)
        context = context._replace(sandbox=(*context.sandbox, context.in_working_tree(path)))
        if keys.python:
            bots = map(context.in_working_tree, [path, *context.others])
            confinement.refuse_own_python(find_python(keys.python, base), bots)
    if path.is_symlink() and path.is_dir():  # For the bot, `..` is the folder above the link's target.
        path = path.resolve()
    inner, unpacked = unwrap(path, _words(keys))
    context = context._replace(confined=context.confined or bool(unpacked))
    try:
        recipe, params = _make_recipe(inner, keys, base, context, [path, *unpacked][-1])
    except InputError as error:
        raise InputError(as_sent(str(error), unpacked)) from None
    return structs.replace(recipe, zip_root=as_sent(str(recipe.root), unpacked) if unpacked else ""), params


def _words(keys: BotFile) -> list[str]:
    commands = {"command": keys.command, "build": keys.build}
    return [word for key, command in commands.items() if command for word in command_words(command, key)]


def _file_filter(own: Path, context: RecipeContext) -> Callable[[Path], bool]:
    """Make the test of whether a bot is allowed a file that it names."""
    if not (context.confined or context.others):
        return lambda _: True
    own = own.resolve()

    def is_allowed(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real.is_relative_to(own) or (
            not context.confined and context.others.isdisjoint([real, *real.parents])
        )

    return is_allowed


def _confine(own: Path | None, given: BotFile, home: Path, base: Path, context: RecipeContext) -> Confinement:
    """What a bot in the sandbox may have. Only the tournament's keys can add to it, never the bot's own."""
    named = (each.path for each in _arguments(_words(given), [given.params, given.env], home, []))
    listed = [path for each in given.files or () for path in expand(each, home) or expand(each, base)]
    return Confinement(
        own, home, [*(path for path in named if path.resolve() not in context.others), *listed]
    )


def _make_recipe(
    path: Path | None, given: BotFile, base: Path, context: RecipeContext, own: Path
) -> tuple[Recipe, dict[str, Any]]:
    is_folder = path is not None and path.is_dir()
    home = base if path is None else path if is_folder else path.parent
    confined = _confine(path and own, given, home, base, context) if context.sandbox else None
    is_allowed = confined.is_allowed if confined else _file_filter(own, context)
    keys = _with_bot_file(given, home if is_folder else None, base, is_allowed, sandbox=bool(confined))
    protocol = None if (keys.protocol or OWN_PROTOCOL).lower() == OWN_PROTOCOL else str(keys.protocol).lower()
    if path and not keys.protocol and keys.command is None:
        protocol = evident_protocol(path)
    adapter = usable_adapter(protocol) if protocol else None
    loads = adapter.loads if adapter else []
    build = command_words(keys.build, "build") if keys.build else ()
    products = context.ignored_in(home) if build else set()
    left_out = products | confined.stray_links() if confined else products
    files = set(filter(is_allowed, folder_files(home, left_out))) if is_folder else set()
    start_note, build_note = shell_advice(keys.command, "command"), shell_advice(keys.build, "build")
    if keys.command is not None:
        command = command_words(keys.command, "command")
    elif is_folder:
        main, command, usual_build = guess_for_folder(home, files, adapter)
        build = build or usual_build
        start_note = f"Arena started {main.relative_to(home)}. If that is not the bot, give its `command`."
    else:
        assert path is not None
        command = command_for_file(path, adapter.entry_files if adapter else {})
    if not build:
        _check_command(command, keys, home)
    # In an old version, an ignored program is a link to today's, which must never be started.
    todays = set(map(context.in_working_tree, programs(command, home)))
    command = through_link(command, home, lambda target: is_allowed(target) and target not in todays)
    if loads and not (len(command) == 2 and command[0] in PYTHON_WORDS):
        raise InputError(f"the protocol {protocol} plays a Python file, such as {loads[0]}. Name one.")
    environment = _checked_environment(keys.env or {})
    certain = {Reference(file) for file in (files if is_folder else filter(None, [path]))}
    named = _arguments([*command, *build], [keys.params, keys.env], home, context.search_path)
    reached = follow([*certain, *named], home, context.search_path, is_allowed)
    own_products = {
        each for each in reached if is_folder and not each.in_place and _is_in(each.path, left_out)
    }
    reached -= own_products
    # A program left by an earlier build is not copied, or `make` would think that it is up to date.
    stale = {each for each in programs(command, home) if _is_in(each, products)}
    reached = {each for each in reached if each.path not in stale}
    roots = _listed_paths(keys.files or [], home, base)
    reached |= follow(
        roots, home, context.search_path, is_allowed if confined or given.files is None else lambda _: True
    )
    listed_paths = {each.path for each in roots}
    listed = {each for each in reached if _is_in(each.path, listed_paths)}
    outputs = set(filter(is_possible_output, reached - listed))
    reached -= outputs
    if confined:  # The bot's own files are in its copy, so the originals stay hidden.
        reached = {each for each in reached if not (each.in_place and confined.is_own(each.path))}
        confinement.refuse_long(max(command, build, key=len))
    files |= {each.path for each in reached if not each.in_place}
    root = Path(os.path.commonpath([home, *(file.parent for file in files)]))
    for folder in {file.parent for file in files}:
        check_depth(len(Path(os.path.relpath(folder, home)).parts), path or home)
    chosen = context.in_working_tree(Path(keys.framework)) if keys.framework else None
    framework = find_framework(protocol, chosen, context.in_working_tree(home)) if protocol else None
    if confined and protocol and framework and not given.framework:
        mark = usable_adapter(protocol).framework_file
        framework = confinement.own_framework(framework, mark, path and context.in_working_tree(own))
    recipe = Recipe(
        root,
        tuple(sorted(str(file.relative_to(root)) for file in files)),
        str(home.relative_to(root)),
        command,
        build,
        find_python(keys.python, context.in_working_tree(home)) if keys.python else None,
        tuple(sorted(each.path for each in reached if each.in_place)),
        protocol=protocol,
        framework=framework,
        sandbox=context.sandbox,
        environment=environment,
        listed=_names(listed, home),
        guessed=_names(reached - certain - listed, home),
        possible_outputs=tuple(sorted(each.path for each in outputs)),
        left_out=tuple(sorted(os.path.relpath(each.path, root) for each in own_products)),
        start_note=start_note,
        build_note=build_note,
        warnings=tuple(
            filter(
                None,
                [
                    shell_advice(keys.command, "command", only_if_sure=True),
                    shell_advice(keys.build, "build", only_if_sure=True),
                ],
            )
        ),
    )
    return recipe, keys.params or {}


def _check_command(command: tuple[str, ...], keys: BotFile, home: Path) -> None:
    check_startable(command, home, shell_advice(keys.command, "command"))
    finds_what_arena_does = not (keys.python or keys.env or os.environ.get("PYTHONPATH"))
    if command[0] in PYTHON_WORDS and finds_what_arena_does and (module := missing_module(command, home)):
        raise InputError(f"there is no module {module!r} in {home}, nor is it installed. Check `command`.")


def _is_in(path: Path, places: set[Path]) -> bool:
    return bool(places) and not places.isdisjoint([path, *path.parents])


def _names(files: set[Reference], home: Path) -> frozenset[str]:
    return frozenset(str(path) if in_place else os.path.relpath(path, home) for path, in_place in files)


def _listed_paths(patterns: list[str], home: Path, base: Path) -> list[Reference]:
    listed: list[Reference] = []
    for pattern in patterns:
        if not (found := expand(pattern, home) or expand(pattern, base)):
            raise InputError(
                f"`files` names {pattern!r}, but there is no such file in {home}. Check the path."
            )
        listed += (Reference(each, os.path.isabs(pattern)) for each in found)
    return listed


def _checked_environment(variables: dict[str, str]) -> tuple[tuple[str, str], ...]:
    for name in variables:
        if not re.fullmatch(r"[^=\s\0]+", name):
            raise InputError(f"`env` cannot set {name!r:.60}. Write each variable as NAME: VALUE.")
    if sum(len(f"{name}={value}") for name, value in variables.items()) > MAX_ENVIRONMENT_CHARACTERS:
        raise InputError(
            f"`env` has over {MAX_ENVIRONMENT_CHARACTERS:,} characters. Put long values in a file."
        )
    return tuple(sorted(variables.items()))


def _with_bot_file(
    given: BotFile, folder: Path | None, base: Path, is_allowed: Callable[[Path], bool], *, sandbox: bool
) -> BotFile:
    """The keys of bot.yaml, overridden by the tournament's. A path is relative to the file that gives it."""
    keys = structs.replace(
        given,
        python=given.python and find_python(given.python, base),
        framework=given.framework and os.path.abspath(base / os.path.expanduser(given.framework)),
    )
    if folder is None or not is_allowed(folder / BOT_FILE) or not exists(folder / BOT_FILE):
        return keys
    own = Document.from_file(folder / BOT_FILE).read(BotFile)
    if sandbox and own.files:  # A pattern could search the whole disk, and gain the bot nothing.
        own.files = [name for name in own.files if not is_pattern(name, folder)]
    if sandbox and own.python and not keys.python:
        own.python = confinement.chosen_python(own.python, folder / BOT_FILE)
    if own.framework and not keys.framework:
        own.framework = os.path.abspath(folder / os.path.expanduser(own.framework))
        if not is_allowed(Path(own.framework)):
            raise InputError(
                "names a `framework` outside the bot. Name it in the tournament file.", file=folder / BOT_FILE
            )
    return overlay(own, keys)


def _arguments(words: list[str], params: Json, home: Path, search_path: list[Path]) -> list[Reference]:
    """The files that a command's words and the params name."""
    mentioned = mentions_in_words([*words, *_texts_in(params)])
    named = references(mentioned, home / "command", home, search_path)
    return [each for each in named if is_wanted(each, by_name=True)]


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
