"""Finds an outside referee's files. It is then copied, built, versioned and sent to a cluster as a bot is.

Its files are those that the command and its scripts name, where ".py" names every such file, and all of its folder
unless that holds a bot or the tournament, or is the current one. Bots, `*.log`, `logs/`, folders named by a full
path, and computed paths count only under `files`.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from arena import system
from arena.config.referee import OutsideGame
from arena.config.settings import BotEntry, overlay
from arena.config.tournament import EventSettings
from arena.entrants.finding import Entrant
from arena.entrants.mentions import mentions
from arena.entrants.recipe import Recipe
from arena.entrants.recipe_making import RecipeContext, make_recipe
from arena.entrants.references import INTERPRETERS, python_path
from arena.entrants.sources import is_bot_material, is_clutter
from arena.errors import InputError, reading_bot_files
from arena.hashing import hash_text
from arena.pathnames import relative

_LOG_FOLDER = "logs"
_BETWEEN_PATHS = (re.compile(r"""[\s=;:"']+"""), re.compile(r"""[\s=;"']+"""))
"""A colon may part two paths, or follow a drive's letter."""
_NO_LOCAL_PATH = re.compile(r"[/\\]{2}|[/\\]*$")
"""Windows would ask the network for a word with two slashes, such as the rest of a URL."""


def find_referee(game: type[OutsideGame], settings: EventSettings, bots: Sequence[Entrant]) -> Entrant:
    """A referee has all of its folder, unless the bots or the tournament are there too. Then it has what it names."""
    if settings.sandbox:
        raise InputError(
            "the sandbox cannot hold bots that an outside referee starts. "
            "Leave it out, and run Arena in a container or under another account."
        )
    entry, folder = overlay(BotEntry(), game.keys), game.path.parent.resolve()
    places = [bot.path for bot in bots if bot.path]
    is_shared = any(place.is_relative_to(folder) for place in [settings.folder.resolve(), *places])
    context = RecipeContext(
        python_path(), run_as="referee", may_have=_filter(folder / game.path.name, places)
    )
    try:
        recipe = _recipe(None if is_shared else folder, entry, folder, context)
    except InputError as error:
        raise InputError(str(error), file=relative(game.path)) from None
    recipe = structs.replace(recipe, owner=hash_text("referee", settings.game))
    name = "the referee" if settings.game == "referee" else f"the referee of {settings.game}"
    return Entrant(name, recipe, {}, entry)


def _filter(yaml_file: Path, bots: Sequence[Path]) -> Callable[[Path], bool]:
    """A changed bot, a new log or another `timeout_s` must not make all matches be played again."""
    folder = yaml_file.parent
    foreign = {yaml_file, folder / _LOG_FOLDER, *(bot for bot in bots if not folder.is_relative_to(bot))}
    # Such a folder also holds the bots that are not playing now. A file in it may still be named or imported.
    of_bots = {bot.parent for bot in bots}

    def may_have(path: Path) -> bool:
        is_log = path.suffix == ".log" and path.is_relative_to(folder)
        return not is_log and path not in of_bots and foreign.isdisjoint([path, *path.parents])

    return may_have


@reading_bot_files()
def _recipe(path: Path | None, entry: BotEntry, folder: Path, context: RecipeContext) -> Recipe:
    """Add the files in a wrapper's command lines, such as "java -jar referee.jar", and those in theirs."""
    while True:
        recipe = make_recipe(path, entry, folder, context)[0]
        files = {*(recipe.root / name for name in recipe.files), *recipe.in_place}
        named = _named_paths(recipe, files, folder)
        lacking = {word for word, each in named.items() if os.path.isfile(each) and each not in files}
        if lacking <= context.also_named:
            break
        context = context._replace(also_named=context.also_named | lacking)
    warnings = (
        f"it names the folder {each}, but a change there plays no match again. "
        "If it reads that folder, list it under `files`."
        for each in sorted({each for word, each in named.items() if os.path.isabs(word)})
        if _may_hold_unseen_input(each, [folder, *files], context)
    )
    return structs.replace(
        recipe, warnings=(*recipe.warnings, *warnings), empty_folders=tuple(sorted(_output_folders(folder)))
    )


def _named_paths(recipe: Recipe, files: set[Path], folder: Path) -> dict[str, Path]:
    """The user's files and folders among the words of its command and of the strings in its files."""
    texts = {*recipe.command, *(text for file in files for text in mentions(file).texts)}
    words = texts.union(*(between.split(text) for between in _BETWEEN_PATHS for text in texts))
    named = {
        word: Path(os.path.abspath(folder / word))
        for word in (os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word for word in words)
        if not _NO_LOCAL_PATH.match(word) and os.path.exists(folder / word)
    }
    return {
        word: path
        for word, path in named.items()
        if len(path.parts) > 2 and not (os.path.isabs(word) and _is_installed(path)) and is_bot_material(path)
    }


def _is_installed(path: Path) -> bool:
    return system.files.is_in_system_folder(path) or bool(INTERPRETERS.fullmatch(path.name))


def _may_hold_unseen_input(path: Path, counted: list[Path], context: RecipeContext) -> bool:
    """A folder at a full path may as well be for output, and then counting it would leave no match to reuse."""
    is_seen = any(each.is_relative_to(path) for each in counted)
    return path.is_dir() and path.name != _LOG_FOLDER and context.may_have(path) and not is_seen


def _output_folders(folder: Path) -> Iterator[str]:
    """A referee may write into these without making them."""
    for path in filter(os.path.isdir, folder.iterdir()):
        if os.access(path, os.R_OK) and (path.name == _LOG_FOLDER or all(map(is_clutter, os.listdir(path)))):
            yield path.name
