"""Finds the files that an old version needs and git does not keep, on a system where they cannot all be linked."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import to_builtins

from arena.config.document import Document
from arena.config.paths import expand
from arena.config.settings import BotFile, overlay
from arena.entrants.git.checkout import Checkout
from arena.entrants.launching import command_words, own_program_names
from arena.entrants.mentions import Mentions, mentions, mentions_in_words
from arena.entrants.recipe_making import texts_in
from arena.entrants.references import INTERPRETERS, python_path, references
from arena.entrants.sources import BOT_FILE, folder_files, is_bot_material
from arena.entrants.unpacking import unwrap


def lend_named_files(
    checkout: Checkout, path: Path | None, keys: BotFile, base: Path, lent_bot_file: Path | None
) -> None:
    """Lend what the bot's folder holds, and what its keys and its old files name, transitively.

    All paths here are in the working tree, but each is looked up in the checkout too.
    """
    home = base
    if path and checkout.old(path).is_dir():
        home = checkout.current(unwrap(checkout.old(path), ())[0])
        checkout.lend([home / BOT_FILE])
        if (bot_file := lent_bot_file or checkout.old(home / BOT_FILE)).exists():
            keys = overlay(Document.from_file(bot_file).read(BotFile), keys)
    elif path:
        home = path.parent

    def named_in(mentioned: Mentions, file: Path) -> Iterator[Path]:
        for place in (Path, checkout.old):
            found = references(mentioned, place(file), place(home), list(map(place, python_path())))
            # A full path leads to the working tree by itself, but PYTHONPATH is redirected to the checkout.
            yield from (
                checkout.current(path)
                for path, in_place in found
                if not in_place or checkout.current(path).is_relative_to(checkout.repository.root)
            )

    names = [*(keys.files or ()), *(keys.requirements or ())]
    pending = {each for name in names for folder in (home, base) for each in expand(name, folder)}
    pending |= {*filter(None, [path]), *named_in(mentions_in_words(_words(keys)), home / "command")}
    products = set(map(checkout.current, checkout.ignored)) if keys.build else set()
    seen: set[Path] = set()
    while pending := pending - seen:
        seen |= pending
        checkout.lend(each for each in pending if _may_be_lent(each))
        found: set[Path] = set()
        for each in pending:
            for folder in (each, checkout.old(each)):
                if os.path.isdir(folder) and (each == path or is_bot_material(folder)):
                    found.update(
                        map(checkout.current, folder_files(folder, products if each == path else set()))
                    )
            if os.path.isfile(old := checkout.old(each)) and "node_modules" not in each.parts:
                found.update(named_in(mentions(old), each))
        pending = found


def _may_be_lent(path: Path) -> bool:
    return is_bot_material(path, by_name=True) and not INTERPRETERS.fullmatch(path.name)


def _words(keys: BotFile) -> Iterator[str]:
    yield from texts_in(to_builtins([keys.params, keys.env]))
    for key, command in {"command": keys.command, "build": keys.build}.items():
        if command:
            yield from (words := command_words(command, key))
            yield from own_program_names(words)
