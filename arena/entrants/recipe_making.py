"""Makes a bot's recipe from its path and keys."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from arena import system
from arena.config.document import Document
from arena.config.names import as_name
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
    own_program_names,
    programs,
    with_full_interpreter,
)
from arena.entrants.mentions import mentions_in_words
from arena.entrants.protocols import (
    Framework,
    evident_protocol,
    find_framework,
    refuse_contest_bot,
    source_of,
    templates_in,
    usable_adapter,
)
from arena.entrants.recipe import Recipe, RunAs
from arena.entrants.references import Reference, python_path, references
from arena.entrants.requirements.specifiers import read_requirements
from arena.entrants.sandbox import confinement
from arena.entrants.sandbox.confinement import Confinement
from arena.entrants.scripts import missing_module, through_link
from arena.entrants.shell_syntax import shell_advice
from arena.entrants.sources import BOT_FILE, check_depth, folder_files, follow, is_possible_output, is_wanted
from arena.entrants.unpacking import as_sent, unwrap
from arena.errors import InputError, reading_bot_files
from arena.games.interface import Json
from arena.pathnames import relative
from arena.presence import exists
from arena.registry import OWN_PROTOCOL

MAX_ENVIRONMENT_CHARACTERS = 16_000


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
    run_as: RunAs = "bot"
    may_have: Callable[[Path], bool] = lambda _: True
    """An outside referee gets no file or folder that fails this test, unless `files` names it."""
    also_named: frozenset[str] = frozenset()
    """Further words that count as the command's do."""


def working_tree_context(base: Path, warn: Callable[[str], None], *, sandbox: bool) -> RecipeContext:
    """The context of a bot in the working tree."""
    if sandbox:
        return RecipeContext(python_path(), partial(ignored_if_harmless, warn), sandbox=(base,))
    return RecipeContext(python_path())


@reading_bot_files()
def make_recipe(
    path: Path | None, keys: BotFile, base: Path, context: RecipeContext | None = None
) -> tuple[Recipe, dict[str, Any]]:
    """The recipe and params for a file, a folder, or (with no path) a command run in `base`."""
    context = context or RecipeContext(python_path())
    if path and path.name == BOT_FILE:
        path = path.parent
    if path is None:
        return _Bot(None, keys, base, context, base).recipe()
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
        recipe, params = _Bot(inner, keys, base, context, [path, *unpacked][-1]).recipe()
    except InputError as error:
        raise InputError(as_sent(str(error), unpacked)) from None
    recipe = structs.replace(recipe, zip_root=as_sent(str(recipe.root), unpacked) if unpacked else "")
    for word in (recipe.shown_home(), *recipe.command, *recipe.build):
        if re.search("[\ud800-\udfff]", word):  # Workers and stores get these as JSON.
            raise InputError(f"the name {as_name(word)} is not UTF-8. Rename it.")
    return recipe, params


class _Start(NamedTuple):
    command: tuple[str, ...]
    build: tuple[str, ...]
    note: str
    main_file: str
    choice_note: str


class _Reach(NamedTuple):
    """The files that a bot refers to. `Recipe` explains all fields but the first."""

    used: set[Reference]
    listed: set[Reference]
    guessed: set[Reference]
    possible_outputs: set[Reference]
    left_out: set[Reference]


class _Bot:
    """A bot on the disk. `given` are the tournament's keys, and `own` is the file or folder that is the bot's."""

    def __init__(
        self, path: Path | None, given: BotFile, base: Path, context: RecipeContext, own: Path
    ) -> None:
        self._path, self._given, self._base, self._context, self._own = path, given, base, context, own
        self._folder = folder = path if path and path.is_dir() else None
        self._home = home = folder or (path.parent if path else base)
        self._confined = confined = self._confine() if context.sandbox else None
        self._is_allowed = confined.is_allowed if confined else _file_filter(own, context)
        keys = _with_bot_file(given, folder, base, self._is_allowed, sandbox=bool(confined))
        if context.run_as != "bot":  # A contest's bot needs no adapter under that contest's own referee.
            keys = structs.replace(keys, protocol=keys.protocol or OWN_PROTOCOL)
        self._keys = keys
        protocol = (keys.protocol or OWN_PROTOCOL).lower()
        self._protocol = None if protocol == OWN_PROTOCOL else protocol
        if path and not keys.protocol and keys.command is None:
            self._protocol = evident_protocol(path)
        self._adapter = usable_adapter(self._protocol) if self._protocol else None
        self._products = context.ignored_in(home) if keys.build else set()
        self._left_out = self._products | confined.stray_links() if confined else self._products
        self._files = set(filter(self._is_allowed, folder_files(home, self._left_out))) if folder else set()

    def _confine(self) -> Confinement:
        """What a bot in the sandbox may have. Only the tournament's keys can add to it, never the bot's own."""
        given, home, others = self._given, self._home, self._context.others
        named = (each.path for each in _arguments(_words(given), [given.params, given.env], home, []))
        listed = [
            path for each in given.files or () for path in expand(each, home) or expand(each, self._base)
        ]
        allowed = [*(path for path in named if path.resolve() not in others), *listed]
        return Confinement(self._path and self._own, home, allowed)

    def recipe(self) -> tuple[Recipe, dict[str, Any]]:
        keys, home = self._keys, self._home
        if self._path and not (self._protocol or keys.protocol or keys.command):
            refuse_contest_bot(self._path, self._files or [self._path])
        framework = self._framework()
        framework_note = framework.note if framework else ""
        try:
            start = self._start(self._templates(framework))
        except InputError:
            if self._context.run_as != "imported" or keys.command or not self._path:
                raise
            start = self._as_data(self._path)
        choice_note = " ".join(filter(None, [start.choice_note, framework_note]))
        reach = self._reach(start)
        files = self._files | {each.path for each in reach.used if not each.in_place}
        root = Path(os.path.commonpath([home, *(file.parent for file in files)]))
        for folder in {file.parent for file in files}:
            check_depth(len(Path(relative(folder, home)).parts), self._path or home)
        commands = {"command": keys.command, "build": keys.build}
        warnings = [shell_advice(text, key, only_if_sure=True) for key, text in commands.items()]
        warnings.append(
            start.choice_note and f"{start.choice_note} To start another file, give its `command`."
        )
        recipe = Recipe(
            root,
            tuple(sorted(file.relative_to(root).as_posix() for file in files)),
            home.relative_to(root).as_posix(),
            start.command,
            start.build,
            find_python(keys.python, self._context.in_working_tree(home)) if keys.python else None,
            tuple(sorted(each.path for each in reach.used if each.in_place)),
            requirements=read_requirements(keys.requirements or (), self._requirements_file),
            protocol=self._protocol,
            framework=framework,
            sandbox=self._context.sandbox,
            environment=_checked_environment(keys.env or {}),
            listed=_names(reach.listed, home),
            guessed=_names(reach.guessed, home),
            possible_outputs=tuple(sorted(each.path for each in reach.possible_outputs)),
            left_out=tuple(sorted(relative(each.path, root) for each in reach.left_out)),
            main_file=start.main_file,
            choice_note=choice_note,
            start_note=start.note,
            build_note=shell_advice(keys.build, "build"),
            warnings=tuple(filter(None, [*warnings, framework_note])),
            run_as=self._context.run_as,
        )
        return recipe, keys.params or {}

    def _start(self, templates: list[Path]) -> _Start:
        keys, home, adapter = self._keys, self._home, self._adapter
        build = command_words(keys.build, "build") if keys.build else ()
        note, choice_note = shell_advice(keys.command, "command"), ""
        if keys.command is not None:
            command = command_words(keys.command, "command")
            main_file = system.commands.join(command)
        elif self._folder:
            main, command, usual_build, choice_note = guess_for_folder(
                home, self._files, adapter, templates, self._own
            )
            build, main_file = build or usual_build, relative(main, self._own)
            note = f"Arena started {relative(main, home)}. If that is not the bot, give its `command`."
        else:
            assert self._path
            command = command_for_file(self._path, adapter.entry_files if adapter else {})
            main_file = self._path.name
        if not any("venv" in word for word in build[1:]):  # Such a build makes the copy's own environment.
            command, build = (
                with_full_interpreter(each, self._context.in_working_tree(home)) for each in (command, build)
            )
        if not build:
            _check_command(command, keys, home)
        # In an old version, an ignored program is a link to today's, which must never be started.
        todays = set(map(self._context.in_working_tree, programs(command, home)))
        command = through_link(
            command, home, lambda target: self._is_allowed(target) and target not in todays
        )
        if adapter and adapter.loads and not (len(command) == 2 and command[0] in PYTHON_WORDS):
            raise InputError(
                f"the protocol {self._protocol} plays a Python file, such as {adapter.loads[0]}. Name one."
            )
        if self._confined:
            confinement.refuse_long(max(command, build, key=len))
        return _Start(command, build, note, main_file, choice_note)

    def _as_data(self, path: Path) -> _Start:
        """A referee that takes paths may read any file or folder, so this command only names it and is never run."""
        build = command_words(self._keys.build, "build") if self._keys.build else ()
        return _Start(("python",) if self._folder else (f"./{path.name}",), build, "", path.name, "")

    def _reach(self, start: _Start) -> _Reach:
        keys, home, search_path = self._keys, self._home, self._context.search_path
        certain = set(map(Reference, self._own_files()))
        words = [*start.command, *start.build, *self._context.also_named]
        words += own_program_names(start.command) + own_program_names(start.build)
        named = _arguments(words, [keys.params, keys.env], home, search_path)
        used = follow([*certain, *named], home, search_path, self._is_allowed)
        left_out = {
            each for each in used if self._folder and not each.in_place and _is_in(each.path, self._left_out)
        }
        # A program left by an earlier build is not copied, or `make` would think that it is up to date.
        stale = {each for each in programs(start.command, home) if _is_in(each, self._products)}
        used = {each for each in used - left_out if each.path not in stale}
        roots = _listed_paths(keys.files or [], home, self._base)
        is_trusted = self._given.files is not None and not self._confined
        listed_paths = {each.path for each in roots}

        def is_wanted_for_files(path: Path) -> bool:
            return _is_in(path, listed_paths) or self._context.may_have(path)

        used |= follow(roots, home, search_path, is_wanted_for_files if is_trusted else self._is_allowed)
        listed = {each for each in used if _is_in(each.path, listed_paths)}
        outputs = set(filter(is_possible_output, used - listed))
        used -= outputs
        if confined := self._confined:  # The bot's own files are in its copy, so the originals stay hidden.
            used = {each for each in used if not (each.in_place and confined.is_own(each.path))}
        return _Reach(used, listed, used - certain - listed, outputs, left_out)

    def _own_files(self) -> set[Path]:
        if self._folder or not self._path:
            return self._files
        # A file in the framework's teams/ada that imports from `teams.ada` means its own folder.
        own_folder = "[./]".join(map(re.escape, self._home.parts[-2:]))
        if self._adapter and self._adapter.loads and re.search(rf"\b{own_folder}\b", source_of(self._path)):
            return {self._path, *filter(self._is_allowed, folder_files(self._home, self._left_out))}
        return {self._path}

    def _requirements_file(self, name: str) -> Path:
        """It is the bot's own, or else, if the tournament names it, the one beside the tournament file."""
        own, shared = (Path(os.path.abspath(place / name)) for place in (self._home, self._base))
        if self._is_allowed(own) and exists(own):
            return own
        if self._given.requirements and exists(shared):
            return shared
        fix = "Add it there, or beside the tournament file" if self._given.requirements else "Add it"
        raise InputError(
            f"`requirements` names {name!r:.80}, but there is no such file in {self._home}. {fix}."
        )

    def _templates(self, framework: Framework | None) -> list[Path]:
        """A framework's blank bots. Those in the hand-in's own copy of it may have been filled in."""
        found = templates_in(framework, self._adapter) if framework and self._adapter else []
        own = self._context.in_working_tree(self._own).resolve()
        return [file for file in found if not file.resolve().is_relative_to(own)]

    def _framework(self) -> Framework | None:
        if not (self._protocol and self._adapter):
            return None
        in_working_tree, named = self._context.in_working_tree, self._keys.framework
        chosen = in_working_tree(Path(named)) if named else None
        framework = find_framework(self._protocol, chosen, in_working_tree(self._home))
        if self._confined and framework and not self._given.framework:
            own = self._path and in_working_tree(self._own)
            return confinement.own_framework(framework, self._adapter.framework_file, own)
        return framework


def _words(keys: BotFile) -> list[str]:
    commands = {"command": keys.command, "build": keys.build}
    return [word for key, command in commands.items() if command for word in command_words(command, key)]


def _file_filter(own: Path, context: RecipeContext) -> Callable[[Path], bool]:
    """Make the test of whether a bot is allowed a file that it names."""
    if not (context.confined or context.others):
        return context.may_have
    own = own.resolve()

    def is_allowed(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real.is_relative_to(own) or (
            not context.confined and context.others.isdisjoint([real, *real.parents])
        )

    return is_allowed


def _check_command(command: tuple[str, ...], keys: BotFile, home: Path) -> None:
    check_startable(command, home, shell_advice(keys.command, "command"))
    finds_what_arena_does = not (keys.python or keys.requirements or keys.env or os.environ.get("PYTHONPATH"))
    if command[0] in PYTHON_WORDS and finds_what_arena_does and (module := missing_module(command, home)):
        raise InputError(f"there is no module {module!r} in {home}, nor is it installed. Check `command`.")


def _is_in(path: Path, places: set[Path]) -> bool:
    return bool(places) and not places.isdisjoint([path, *path.parents])


def _names(files: set[Reference], home: Path) -> frozenset[str]:
    return frozenset(str(path) if in_place else relative(path, home) for path, in_place in files)


def _listed_paths(patterns: list[str], home: Path, base: Path) -> list[Reference]:
    listed: list[Reference] = []
    for pattern in patterns:
        if not (found := expand(pattern, home) or expand(pattern, base)):
            raise InputError(
                f"`files` names {pattern!r}, but there is no such file in {home}. Check the path."
            )
        # No relative path leads to another drive.
        listed += (Reference(each, os.path.isabs(pattern) or each.anchor != home.anchor) for each in found)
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
    mentioned = mentions_in_words([*words, *texts_in(params)])
    named = references(mentioned, home / "command", home, search_path)
    return [each for each in named if is_wanted(each, by_name=True)]


def texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
