"""Adds what bots are seen to use while they play to the facts about their versions."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from arena import system
from arena.entrants.installed import code_paths
from arena.entrants.known_versions import KnownVersions
from arena.entrants.observing.log import Fact, Kind, facts_in
from arena.entrants.observing.packages import is_third_party
from arena.entrants.observing.states import state_of_file
from arena.entrants.recipe import Recipe
from arena.entrants.references import looks_like_output
from arena.entrants.staging import Staged
from arena.pathnames import relative

_UNSETTLED = "changed during the run"
"""No file is ever in this state, so the version is not used again."""
_SECONDS_BETWEEN_CHECKS = 1
"""A bot may name hundreds of files, and looking at them all takes longer than a quick match."""


class Recorder:
    def __init__(
        self, versions: KnownVersions, staged: Mapping[Recipe, Staged], warn: Callable[[Recipe, str], None]
    ) -> None:
        self._versions, self._warn = versions, warn
        self._staged = {recipe: each for recipe, each in staged.items() if each.log and not each.absence}
        self._ours = [path for _, path in code_paths()]
        self._updatable = defaultdict[Recipe, set[str]](set)
        self._next_check = 0.0

    def before_play(self) -> None:
        for recipe, staged in self._staged.items():
            for name in staged.contents.imports:
                self._observe(recipe, Fact(Kind.PACKAGE, name))
            self._read_log(recipe)
            if Fact(Kind.UNOBSERVED) in self._versions.facts(recipe):
                self._presume_uses(recipe)
            for name in self._own_inputs(recipe):  # If the run is killed, their state stays unknown.
                self._versions.note(recipe, Fact(Kind.LEFT, name), "")

    def after_match(self, recipes: Iterable[Recipe | None]) -> None:
        for recipe in filter(None, recipes):
            self._read_log(recipe)
        if time.perf_counter() >= self._next_check:
            self._notice_updates()

    def after_play(self) -> None:
        """The bots must have exited, since one may write a file as it does."""
        for recipe in self._staged:
            self._read_log(recipe)
        self._notice_updates()
        for recipe in self._staged:
            for name in self._own_inputs(recipe):
                self._versions.note(recipe, Fact(Kind.LEFT, name), state_of_file(name))

    def _read_log(self, recipe: Recipe) -> None:
        if (staged := self._staged.get(recipe)) and staged.log:
            # What a bot has written comes first, since that is left out of a folder's state.
            for fact in sorted(facts_in(staged.log.take_new()), key=lambda fact: fact.kind != Kind.WROTE):
                self._observe(recipe, fact)
                if fact.kind == Kind.UNOBSERVED:
                    self._presume_uses(recipe)

    def _observe(self, recipe: Recipe, fact: Fact) -> None:
        (kind, name), versions = fact, self._versions
        if kind == Kind.PACKAGE:
            if not is_third_party(name.partition(" in ")[0]):
                return
        elif name and not os.path.isabs(name):
            if kind == Kind.WROTE:
                return  # What a bot writes into its copy is gone in the next run.
            fact = Fact(kind, relative(name, recipe.home))
        elif kind == Kind.WROTE and Path(name).is_relative_to(recipe.root):
            # The next run finds it among the bot's files.
            versions.note(recipe, Fact(kind, relative(name, recipe.root / recipe.home)))
        elif any(map(Path(name).is_relative_to, self._ours)) or system.files.is_machine_state(Path(name)):
            return
        if kind == Kind.UPDATABLE and os.path.isabs(name):
            self._updatable[recipe].add(name)
        if fact not in versions.facts(recipe):
            is_unsettled = kind == Kind.READ and versions.states.changed_in_this_run(name)
            versions.note(recipe, fact, _UNSETTLED if is_unsettled else versions.state_of(fact, recipe))

    def _presume_uses(self, recipe: Recipe) -> None:
        """Take the guesses for what the hook cannot see."""
        if not recipe.sandbox:  # There a bot can write none of them.
            for name in {*map(str, (*recipe.in_place, *recipe.possible_outputs))} - recipe.listed:
                self._observe(recipe, Fact(Kind.UPDATABLE, name))

    def _notice_updates(self) -> None:
        """Take a file that has changed for the work of the bot that may write it."""
        for recipe, names in self._updatable.items():
            facts = self._versions.facts(recipe)
            for name in names:
                is_known = Fact(Kind.WROTE, name) in facts or Fact(Kind.READ, name) in facts
                if not is_known and self._versions.states.changed_in_this_run(name):
                    self._observe(recipe, Fact(Kind.WROTE, name))
                    if not (Path(name) in recipe.possible_outputs or looks_like_output(Path(name))):
                        self._warn(
                            recipe,
                            f"seems to write {name}, so changes to that file count for its version only between "
                            "runs. If you changed it yourself, list it under `files`, and use --fresh once.",
                        )
        self._next_check = time.perf_counter() + _SECONDS_BETWEEN_CHECKS

    def _own_inputs(self, recipe: Recipe) -> list[str]:
        """The files outside its copy that a bot writes, and that it also reads or may read."""
        facts = self._versions.facts(recipe)
        return [
            name
            for kind, name in facts
            if kind == Kind.WROTE and os.path.isabs(name)
            if Fact(Kind.READ, name) in facts
            or (Fact(Kind.UPDATABLE, name) in facts and not looks_like_output(Path(name)))
        ]
