"""Matches bots with the versions that a store knows.

What a bot reads is known only once it has played, but its matches need their ids before. So a version keeps the
code that it got when it was first seen, and the store keeps facts about it. A later bot is that version if all
the facts still hold for it. Otherwise it gets a new code. The facts come from a log that a hook writes in each Python
process of the bot (`observing`), and are committed no later than the match that they concern.

What a bot writes does not count, unless the file is under `files`, or the bot may also read it and something else
changes it between runs. Where writing cannot be observed, a named file that changes while the bot plays is taken for
its own, with a warning unless it looks like a log. Whether an empty file exists outside the copy does not count
either. In the sandbox, the packages that count are those that the bot's own files import. For a cluster, files and
packages are compared on the machine that starts the run.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from arena.entrants.observing.log import ASKED_FOR, Fact, Kind
from arena.entrants.observing.packages import package_part
from arena.entrants.observing.states import States
from arena.entrants.recipe import Recipe
from arena.entrants.staging import Staged
from arena.entrants.versions import Contents, version
from arena.hashing import hash_text
from arena.store.schema import FactRow, PlannedBot

Facts: TypeAlias = dict[Fact, str]
"""Each fact about a version, with the state that its file or package was in."""


class KnownVersions:
    def __init__(
        self, staged: Mapping[Recipe, Staged], rows: Iterable[FactRow], earlier: Mapping[Recipe, PlannedBot]
    ) -> None:
        """`rows` are a store's facts, and `earlier` has the bots that played in its last run under the same names."""
        self._staged, self._earlier = {r: each for r, each in staged.items() if not each.absence}, earlier
        self.states = States()
        self._facts: dict[str, Facts] = {}
        for code, kind, name, state in rows:
            self._facts.setdefault(code, {})[Fact(kind, name)] = state
        self._last_codes = _codes_of(earlier, self._facts)
        self._unsaved: list[FactRow] = []
        self.codes: dict[Recipe, str] = {}
        self._choose_codes()

    def void(self, recipes: Iterable[Recipe]) -> None:
        """Give up the versions of bots that have changed in a way that cannot be observed."""
        for recipe in recipes:
            self._set(self.codes[recipe], Fact(Kind.VOID))
        self._choose_codes()

    def changes(self, recipe: Recipe) -> list[str]:
        """What has changed in a bot since the last run, as far as the store knows what it was then."""
        if recipe not in self._staged or (code := self._last_codes.get(recipe)) is None:
            return []
        return list(dict(self._changes(self._facts[code], recipe)))

    def read_elsewhere(self, recipe: Recipe) -> set[Path]:
        """The files outside its copy that a bot is known to read, and not to write."""
        facts = self._facts.get(self.codes.get(recipe, ""), {})
        read = (name for kind, name in facts if kind == Kind.READ and Fact(Kind.WROTE, name) not in facts)
        return set(map(Path, filter(os.path.isabs, read)))

    def all_inputs(self, recipe: Recipe) -> set[Path] | None:
        """Each file that a bot has read or asked for so far, or None if it may have used others unseen."""
        facts = self._facts.get(self.codes.get(recipe, ""), {})
        names = (name for kind, name in facts if kind in ASKED_FOR)
        paths = {Path(os.path.normpath(recipe.root / recipe.home / name)) for name in names}
        return paths if _is_fully_observed(facts) else None

    def facts(self, recipe: Recipe) -> Facts:
        return self._facts[self.codes[recipe]]

    def state_of(self, fact: Fact, recipe: Recipe) -> str:
        return self.states.of(fact, recipe, self._staged[recipe].contents.parts, self.facts(recipe))

    def note(self, recipe: Recipe, fact: Fact, state: str = "") -> None:
        self._set(self.codes[recipe], fact, state)

    def take_unsaved(self) -> list[FactRow]:
        """The facts that the store lacks."""
        unsaved, self._unsaved = self._unsaved, []
        return unsaved

    def _choose_codes(self) -> None:
        # Bots that differ must not share a version, even if no match so far has used what they differ in.
        chosen: dict[tuple[str, str | None], str] = {}
        first_codes = {each.code for each in self._staged.values()}
        for recipe, staged in self._staged.items():
            if (bot := (staged.code, recipe.python)) not in chosen:
                chosen[bot] = self._code_for(
                    recipe, staged.contents, first_codes - {staged.code} | {*chosen.values()}
                )
            self.codes[recipe] = chosen[bot]

    def _code_for(self, recipe: Recipe, contents: Contents, taken: set[str]) -> str:
        for code in chain([self._last_codes.get(recipe, ""), contents.code], self._facts):
            if (
                code in self._facts
                and code not in taken
                and not any(self._changes(self._facts[code], recipe))
            ):
                return code
        earlier = None if recipe in self._last_codes else self._earlier.get(recipe)
        from_format_1 = earlier and version(contents.former_code, earlier.params) == earlier.version
        code = contents.former_code if from_format_1 else contents.code
        while code in self._facts or code in taken:
            changes = sorted(self._changes(self._facts.get(code, {}), recipe))
            code = hash_text(code, ascii(changes), size=16)
        for name, state in contents.parts.items():
            self._set(code, Fact(Kind.GUESS if name in recipe.guessed else Kind.PART, name), state)
        if (
            from_format_1
            or recipe.build
            or not recipe.starts_python
            or recipe.run_as in ("imported", "referee")
        ):
            self._set(code, Fact(Kind.UNOBSERVED))
        return code

    def _changes(self, facts: Facts, recipe: Recipe) -> Iterator[tuple[str, str]]:
        """The name and present state of each thing that counts, and that differs from the facts."""
        if Fact(Kind.VOID) in facts:
            yield "its answers", ""
        parts = self._staged[recipe].contents.parts
        removed = (name for kind, name in facts if kind in (Kind.PART, Kind.GUESS) and name not in parts)
        for name in chain(parts, removed):
            before = facts.get(Fact(Kind.PART, name)) or facts.get(Fact(Kind.GUESS, name))
            if before != parts.get(name) and _part_counts(name, facts, recipe, parts):
                yield name, parts.get(name, "")
        for fact, before in facts.items():
            if _is_input(fact, facts) and (now := self.states.of(fact, recipe, parts, facts)) != before:
                yield package_part(fact.name) if fact.kind == Kind.PACKAGE else fact.name, now

    def _set(self, code: str, fact: Fact, state: str = "") -> None:
        if (facts := self._facts.setdefault(code, {})).get(fact) != state:
            facts[fact] = state
            self._unsaved.append(FactRow(code, *fact, state))


def _codes_of(bots: Mapping[Recipe, PlannedBot], known: Collection[str]) -> dict[Recipe, str]:
    """The code behind each bot's version, if it is among the known ones."""
    distinct = {hash_text(bot.params): bot.params for bot in bots.values()}.values()
    codes = {version(code, params): code for params in distinct for code in known}
    return {recipe: codes[bot.version] for recipe, bot in bots.items() if bot.version in codes}


def _is_fully_observed(facts: Facts) -> bool:
    return Fact(Kind.OBSERVED) in facts and Fact(Kind.UNOBSERVED) not in facts


def _is_input(fact: Fact, facts: Facts) -> bool:
    if fact.kind == Kind.LEFT:
        return bool(facts[fact])
    if fact.kind in (*ASKED_FOR, Kind.LINK):
        return Fact(Kind.WROTE, fact.name) not in facts
    return fact.kind in (Kind.LISTED, Kind.PACKAGE)


def _part_counts(name: str, facts: Facts, recipe: Recipe, parts: Mapping[str, str]) -> bool:
    """Whether a change to a file or setting, or its coming or going, makes a new version whether it is used or not."""
    if name in recipe.listed:
        return True
    if Fact(Kind.WROTE, name) in facts:
        return False
    is_certain = Fact(Kind.PART, name) in facts or (name in parts and name not in recipe.guessed)
    # An import that failed has opened no file, so a new module is taken to be wanted.
    is_new_module = name.endswith((".py", ".so", ".pyd")) and Fact(Kind.GUESS, name) not in facts
    return is_certain or is_new_module or not _is_fully_observed(facts)
