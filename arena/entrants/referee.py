"""Finds an outside referee's files. It is then copied, built, versioned and sent to a cluster as a bot is."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.config.referee import OutsideGame
from arena.config.settings import BotEntry, overlay
from arena.config.tournament import EventSettings
from arena.entrants.finding import Entrant
from arena.entrants.mentions import mentions, mentions_in_words
from arena.entrants.recipe import Recipe
from arena.entrants.recipe_making import RecipeContext, make_recipe
from arena.entrants.references import python_path
from arena.entrants.sources import is_bot_material
from arena.errors import InputError, reading_bot_files
from arena.hashing import hash_text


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
    try:
        recipe = _recipe(None if is_shared else folder, entry, folder)
        if is_shared and (programs := _in_command_lines(recipe)):
            guessed = _recipe(None, structs.replace(entry, files=[*(entry.files or ()), *programs]), folder)
            recipe = structs.replace(guessed, listed=recipe.listed)
    except InputError as error:
        raise InputError(str(error), file=os.path.relpath(game.path)) from None
    # A changed bot, or another `timeout_s`, must not make all matches be played again.
    foreign = [folder / game.path.name, *(place for place in places if not folder.is_relative_to(place))]
    files = (
        name
        for name in recipe.files
        if os.path.relpath(name, recipe.home) in recipe.listed
        or not any(map((recipe.root / name).is_relative_to, foreign))
    )
    recipe = structs.replace(recipe, files=tuple(files), owner=hash_text("referee", settings.game))
    name = "the referee" if settings.game == "referee" else f"the referee of {settings.game}"
    return Entrant(name, recipe, {}, entry)


def _recipe(path: Path | None, entry: BotEntry, folder: Path) -> Recipe:
    return make_recipe(path, entry, folder, RecipeContext(python_path(), role="referee"))[0]


@reading_bot_files()
def _in_command_lines(recipe: Recipe) -> list[str]:
    """The files in a wrapper's strings, such as "java -jar referee.jar", that the recipe lacks."""
    files, home = {recipe.root / name for name in recipe.files}, recipe.root / recipe.home
    texts = (text for file in files for text in mentions(file).texts)
    words = {word.strip("\"'") for word in mentions_in_words(texts).texts if not os.path.isabs(word)}
    named = {word: Path(os.path.normpath(home / word)) for word in words}
    return sorted(
        word
        for word, path in named.items()
        if path not in files and os.path.isfile(path) and is_bot_material(path)
    )
