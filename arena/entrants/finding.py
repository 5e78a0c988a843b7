"""Finds the entrants that an entry of `bots:`, or a bot on the command line, stands for."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from arena.config.names import as_name, checked_name, name_after, pattern_names
from arena.config.params import assignments, parse_assignments
from arena.config.paths import expand, is_pattern, unreadable_folders
from arena.config.referee import outside_game
from arena.config.settings import BotEntry
from arena.config.tournament import EventSettings
from arena.entrants.bot_text import name_at, split_bot
from arena.entrants.git.history import History, NotAtRevisionError
from arena.entrants.git.repository import Revision, names_several
from arena.entrants.launching import looks_like_a_bot
from arena.entrants.protocols import check_fit, find_framework, usable_adapter
from arena.entrants.recipe import Recipe
from arena.entrants.recipe_making import RecipeContext, make_recipe, working_tree_context
from arena.entrants.sandbox.confinement import fixed_part, refuse_links
from arena.entrants.sources import is_bot_material, is_environment_or_output
from arena.entrants.unpacking import as_sent, is_only_documents
from arena.errors import InputError, suggest
from arena.match.outside.placeholders import kinds_in
from arena.match.spec import Limits
from arena.pathnames import as_on_disk, in_order, relative, slashed
from arena.registry import OWN_PROTOCOL, adapter, builtin_bots, engine_for, script_of

HUMAN = "human"
"""In `arena play`, this name gives a seat to the person at the keyboard."""


class Entrant(Struct, frozen=True):
    name: str
    recipe: Recipe | None
    params: dict[str, Any]
    entry: BotEntry
    found_at: str = ""
    """The bot's path, if a pattern found it. If such a bot is broken it is absent, and the run goes on."""
    absence: str = ""
    """Why there is no recipe."""
    revision: Revision | None = None
    """None for a bot in the working tree, or a built-in one."""
    lineage: str = ""
    """The name of the bot that this is a version of: the same for all entrants with its path and params."""
    path: Path | None = None
    """The bot's place in the working tree, with links resolved."""
    default_limits: Limits = Limits(0, 0, 0)
    """The game's time limits, unless the bot's protocol has its own."""
    identity: str = ""
    """If set, this stands for the name in match ids, pairings and the history, so that the name may change."""
    note: str = ""
    """What was chosen for the bot without asking, such as one file among several. Tables show it."""
    late: bool | None = None
    """Whether a hand-in came after its deadline, if that is known."""


def parse_bot(text: str, game: str, base: Path, warn: Callable[[str], None]) -> BotEntry:
    """Read `NAME`, `PATH` or `PATH@REV`, which may end in `:KEY=VALUE,...`."""
    target, revision, tail = split_bot(text, base)
    params = parse_assignments(tail[1:]) if tail else None
    if _is_builtin(target, revision, game, base):
        if revision:
            raise _no_history(target)
        if os.path.exists(base / target):
            warn(f"{target} is the built-in bot. For the one in {base}, write ./{target}.")
        return BotEntry(name=text, builtin=target, params=params)
    if is_pattern(target, base):
        name = "*"
    elif revision or expand(target, base):
        name = name_after(absolute(target, base))
    elif re.search(r"[./]", slashed(target)):
        return BotEntry(path=target, params=params)
    elif target.lower() == HUMAN:
        raise _no_person(game)
    else:
        fix = (
            "Write a list as [a, b], or as lines of `- a` that are indented alike."
            if re.search(r"^-|, | -", target)
            else _builtin_fix(target, game)
        )
        raise InputError(f"{target!r} is neither a file nor a built-in {game} bot. {fix}")
    if revision and not names_several(revision):
        name += f"@{revision}"
    return BotEntry(name=name + tail, path=target, rev=revision, params=params)


def with_revision(text: str, revision: str, game: str, base: Path) -> str:
    """The command-line text of the same bot, with the same params, at a revision."""
    target, present, params = split_bot(text, base)
    if _is_builtin(target, present, game, base):
        raise _no_history(target)
    return f"{target}@{revision}{params}"


def with_params(text: str, params: Mapping[str, float], base: Path) -> tuple[str, dict[str, Any]]:
    """The command-line text of the same bot with these params set, and all the params in that text."""
    tail = split_bot(text, base).params
    merged = {**(parse_assignments(tail[1:]) if tail else {}), **params}
    return f"{text.removesuffix(tail)}:{assignments(merged)}", merged


def _builtin_fix(wanted: str, game: str) -> str:
    bots = builtin_bots(game)
    return (
        suggest(wanted, bots) if bots else "This game has none, so give the path of a bot, such as mine.py."
    )


def _is_builtin(target: str, revision: str | None, game: str, base: Path) -> bool:
    return target.lower() in builtin_bots(game) and not (revision and os.path.exists(base / target))


def _no_history(builtin: str) -> InputError:
    return InputError(
        f"{builtin} is a built-in bot, which has no git revisions. Name a file or folder of your own, "
        f"as in mine.py@HEAD, or compare two settings, as in {builtin}:KEY=VALUE and {builtin}. "
        f"`arena new GAME DIR --from {builtin}` makes a copy to edit or to keep."
    )


def _no_person(game: str) -> InputError:
    return InputError(
        f"`{HUMAN}` is a person at the keyboard, who takes no params and plays only single matches. "
        f"Name a bot here, or run `arena play {game} {HUMAN} BOT`."
    )


def find_entrants(
    entry: BotEntry, game: str, base: Path, warn: Callable[[str], None], *, sandbox: bool = False
) -> list[Entrant]:
    """Return an entrant for each file, folder or zip that the entry names, at each of its revisions.

    In the `sandbox`, a bot gets no files from outside its own folder, except those that the entry names.
    """
    _check_protocol(entry, game, base)
    return [_in_game(entrant, game) for entrant in _find(entry, game, base, warn, sandbox)]


def find_unpacked(
    name: str, folder: Path, shown: str, entry: BotEntry, settings: EventSettings, warn: Callable[[str], None]
) -> Entrant:
    """The entrant in a `folder` that was unpacked from the entry's `path`, and that messages call `shown`."""
    base, sandbox = settings.folder, settings.sandbox
    _check_protocol(entry, settings.game, base)
    around = _context_for(settings.game, base, warn, sandbox)._replace(confined=True)
    if sandbox:
        around = around._replace(sandbox=(base, absolute(entry.path or "", base)))
    # A lone file may be an executable. A protocol's layout, a command and a build need the folder.
    inside = list(folder.iterdir())
    is_lone = (
        len(inside) == 1 and not (entry.protocol or entry.command or entry.build) and inside[0].is_file()
    )
    (bot,) = _Finder(entry, [], base, warn, around).versions(name, inside[0] if is_lone else folder, shown)
    recipe = bot.recipe and structs.replace(
        bot.recipe, zip_root=as_sent(bot.recipe.zip_root or str(bot.recipe.root), {folder: shown})
    )
    absence = as_name(as_sent(bot.absence, {folder: shown}))
    return _in_game(structs.replace(bot, recipe=recipe, absence=absence), settings.game)


def _context_for(game: str, base: Path, warn: Callable[[str], None], sandbox: bool) -> RecipeContext:
    context = working_tree_context(base, warn, sandbox=sandbox)
    if outside := outside_game(game):
        return context._replace(run_as="imported" if "path" in kinds_in(outside.keys.words()) else "started")
    return context


def _check_protocol(entry: BotEntry, game: str, base: Path) -> None:
    """A mistake in the entry itself is an error, and must not just make every hand-in absent."""
    if entry.protocol and entry.protocol.lower() != OWN_PROTOCOL:
        usable_adapter(protocol := entry.protocol.lower())
        check_fit(protocol, game)
        if entry.framework:
            find_framework(protocol, absolute(entry.framework, base), base)


def check_options(entrant: Entrant, game: str, options: Mapping[str, Any]) -> Entrant:
    """Refuse the entrant, or make it absent, if its protocol needs other options."""
    try:
        if entrant.recipe and entrant.recipe.protocol:
            check_fit(entrant.recipe.protocol, game, options)
    except InputError as error:
        if entrant.entry.protocol:
            raise
        return _absent(entrant, error)
    return entrant


def default_limits(game: str, protocol: str | None = None) -> Limits:
    clock = engine_for(game).time_limits
    limits = Limits(clock.start_ms, clock.turn_ms, clock.bank_ms)
    return structs.replace(limits, **adapter(protocol).limits) if protocol else limits


def _in_game(entrant: Entrant, game: str) -> Entrant:
    protocol = entrant.recipe.protocol if entrant.recipe else None
    entrant = structs.replace(entrant, default_limits=default_limits(game, protocol))
    try:
        if protocol:
            check_fit(protocol, game)
    except InputError as error:
        return _absent(entrant, error)
    return entrant


def _find(
    entry: BotEntry, game: str, base: Path, warn: Callable[[str], None], sandbox: bool
) -> list[Entrant]:
    if entry.builtin and (entry.path or entry.command):
        raise InputError("a bot is either `builtin`, or has a `path` or `command`. Keep one.")
    revisions = _revisions(entry)
    if entry.is_builtin:
        builtin = _builtin(entry, game, warn)
        if revisions:
            raise _no_history(entry.builtin or builtin.name)
        if sandbox and builtin.recipe:
            builtin = structs.replace(builtin, recipe=structs.replace(builtin.recipe, sandbox=(base,)))
        return [builtin]
    finder = _Finder(entry, revisions, base, warn, _context_for(game, base, warn, sandbox))
    if not entry.path:
        if not entry.name:
            raise InputError("a bot with a `command` and no `path` needs a `name`.")
        return finder.versions(checked_name(entry.name), None)
    if is_pattern(entry.path, base):
        return finder.matches(entry.path)
    if not revisions and not expand(entry.path, base):
        fix = "For an old version, use `rev`" if "@" in entry.path else "Check the path"
        raise InputError(f"there is no bot at {base / entry.path}. {fix}.")
    path = absolute(entry.path, base)
    path = path.parent / (as_on_disk(path.name, path.parent) or path.name)
    return finder.versions(checked_name(entry.name) if entry.name else name_after(path), path)


def name_template(entry: BotEntry) -> str:
    """The name of the bots of an entry that finds several, with a * for each one's own part."""
    if "*" not in (template := checked_name(entry.name or "*")):
        raise InputError(
            "bots that a pattern finds are named after their files. Put a * in `name` for that part."
        )
    return template


def name_lineages(entrants: list[Entrant]) -> list[Entrant]:
    """Name each lineage after its entrant in the working tree, and keep those of different bots apart."""
    keyed = [((each.path or each.lineage, _params_text(each.entry)), each) for each in entrants]
    owners = {entrant.name: key for key, entrant in keyed}
    names = {key: entrant.name for key, entrant in reversed(keyed) if not _revisions(entrant.entry)}
    for key, entrant in keyed:
        if key not in names:
            suffix = f"@{entrant.revision.name}" if entrant.revision else "@"
            plain = entrant.name.replace(suffix, "", 1) if suffix in entrant.name else entrant.lineage
            names[key] = plain if owners.setdefault(plain, key) == key else entrant.name
    return [structs.replace(entrant, lineage=names[key]) for key, entrant in keyed]


def _revisions(entry: BotEntry) -> list[str]:
    if entry.rev is not None and entry.revs is not None:
        raise InputError("a bot has either `rev` or `revs`. Keep one.")
    revisions = [entry.rev] if entry.rev is not None else entry.revs
    if revisions is not None and not (revisions and all(map(str.strip, revisions))):
        raise InputError("a revision is empty. Name a tag, branch or commit, or leave the key out.")
    return revisions or []


class _Finder:
    """Finds the entrants of an entry that is not a built-in bot."""

    def __init__(
        self,
        entry: BotEntry,
        revisions: list[str],
        base: Path,
        warn: Callable[[str], None],
        around: RecipeContext,
    ) -> None:
        self._entry, self._revisions, self._base, self._warn = entry, revisions, base, warn
        self._history = History(base, warn, sandbox=bool(around.sandbox))
        self._around = around

    def matches(self, pattern: str) -> list[Entrant]:
        template = name_template(self._entry)
        paths = [path for path in expand(pattern, self._base) if _is_entrant(path, self._warn)]
        for folder in unreadable_folders(pattern, self._base):
            self._warn(f"{folder} cannot be read, so no bot in it is entered. Check its permissions.")
        if self._revisions:
            paths += in_order(
                path for path in self._history.matches(pattern, self._revisions) if not path.exists()
            )
        entrants = []
        around = self._around._replace(others=frozenset(map(Path.resolve, paths)))
        if around.sandbox:
            around = around._replace(sandbox=(*around.sandbox, fixed_part(pattern, self._base)))
        for name, path in zip(pattern_names(paths, pattern), paths, strict=True):
            place = as_name(relative(path, self._base))
            found = self.versions(template.replace("*", name, 1), path, place, around)
            if any(map(_is_sure_to_be_a_bot, found)) or not is_only_documents(path):
                entrants += found
            else:
                self._warn(f"{place} is not entered: documents are no bot.")
        if not entrants:
            raise InputError(f"no bot matches {self._base / pattern}. Check the pattern.")
        if self._revisions and not any(entrant.revision for entrant in entrants):
            raise InputError(entrants[0].absence)  # The revision is wrong, and not every bot.
        return entrants

    def versions(
        self, name: str, path: Path | None, found_at: str = "", around: RecipeContext | None = None
    ) -> list[Entrant]:
        entry, real = self._entry, path and Path(os.path.realpath(path))
        lineage = name_after(path) + _params_text(entry) if path else name
        bot = Entrant(name, None, entry.params or {}, entry, found_at, lineage=lineage, path=real)
        around = around or self._around
        try:
            if around.sandbox and path:
                refuse_links(path, around.sandbox[-1] if found_at else path.parent)
            if self._revisions:
                return list(self._old_versions(bot, path, around))
            recipe, params = make_recipe(path, entry, self._base, around)
            for warning in recipe.warnings:
                self._warn(f"{name}: {warning}")
            return [structs.replace(bot, recipe=recipe, params=params, note=recipe.choice_note)]
        except InputError as error:
            return [_absent(bot, error)]

    def _old_versions(
        self, bot: Entrant, path: Path | None, around: RecipeContext | None
    ) -> Iterator[Entrant]:
        entry, place = self._entry, path or self._base
        names = self._history.names(place, self._revisions)
        skipped = []
        for name in names:
            old = structs.replace(
                bot,
                name=bot.name if entry.name and name == entry.rev else name_at(bot.name, as_name(name)),
                found_at=bot.found_at and f"{bot.found_at}@{as_name(name)}",
            )
            try:
                old = structs.replace(old, revision=(revision := self._history.revision(place, name)))
                recipe, params = self._history.recipe(path, revision, entry, old.name, around)
                yield structs.replace(old, recipe=recipe, params=params, note=recipe.choice_note)
            except InputError as error:
                if isinstance(error, NotAtRevisionError) and name not in self._revisions:
                    skipped.append((old.name, error))  # This tag is from before the bot was written.
                else:
                    yield _absent(old, error)
        if len(skipped) == len(names):
            raise skipped[-1][1]
        if skipped:
            self._warn(f"not entered: {', '.join(name for name, _ in skipped)}. {skipped[-1][1]}")


def _absent(bot: Entrant, error: InputError) -> Entrant:
    """Only a bot that a pattern found may be absent."""
    if not bot.found_at:
        raise error
    return structs.replace(bot, recipe=None, absence=as_name(str(error)))


def absolute(path: str, base: Path) -> Path:
    return Path(os.path.abspath(base / os.path.expanduser(path)))


def _params_text(entry: BotEntry) -> str:
    pairs = sorted((entry.params or {}).items())
    text = ",".join(f"{key}={msgspec.json.encode(value, order='sorted').decode()}" for key, value in pairs)
    return as_name(text and f":{text}")


def _is_sure_to_be_a_bot(bot: Entrant) -> bool:
    """A text file may be the settings of the entry's `command`, and an old version may have had more files."""
    return bool(bot.recipe and not bot.recipe.build and (bot.entry.command or bot.revision))


def _is_entrant(path: Path, warn: Callable[[str], None]) -> bool:
    if path.is_dir() and is_environment_or_output(path):
        if not looks_like_a_bot(path):
            warn(f"{path} is not entered: it looks like a virtual environment, a cache or Arena's results.")
        return looks_like_a_bot(path)
    return is_bot_material(path)


def _builtin(entry: BotEntry, game: str, warn: Callable[[str], None]) -> Entrant:
    if not (wanted := entry.builtin or entry.name):
        raise InputError("a bot needs a `path`, a `command` or a `builtin`.")
    if not (module := builtin_bots(game).get(wanted.lower())):
        if wanted.lower() == HUMAN:
            raise _no_person(game)
        raise InputError(
            f"{game} has no built-in bot {wanted!r}, and the entry has no `path`. {_builtin_fix(wanted, game)}"
        )
    if entry.build or entry.files or entry.python or entry.requirements or entry.protocol:
        raise InputError(
            "a built-in bot takes no `build`, `files`, `python`, `requirements` or `protocol`. Leave them out."
        )
    params = entry.params or {}
    known = getattr(import_module(module), "PARAMS", {}) if params else {}
    for key in params.keys() - known.keys():
        warn(
            f"{game}'s {wanted} ignores the param {key!r}. {suggest(key, known) if known else 'It takes none.'}"
        )
    file = script_of(module)
    recipe = Recipe(file.parent, (file.name,), ".", ("python", file.name))
    name = checked_name(entry.name or wanted)
    return Entrant(name, recipe, params, entry, lineage=name)
