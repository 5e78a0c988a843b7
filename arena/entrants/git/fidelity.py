"""Judges whether an old version plays as it did, or lacks files or takes changed ones from the working tree."""

import filecmp
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena import system
from arena.entrants.git.checkout import Checkout, is_lfs_pointer
from arena.entrants.git.repository import Revision
from arena.entrants.git.working_tree import WorkingTreeUse, is_source_in
from arena.entrants.recipe import Recipe
from arena.entrants.references import looks_like_output
from arena.errors import first_few
from arena.pathnames import relative

_CLOCK_SLACK_SECONDS = 2
"""Git and some disks keep only whole seconds."""


class Fidelity:
    """Each of its sentences lacks its subject, the bot's name."""

    def __init__(
        self,
        recipe: Recipe,
        checkout: Checkout,
        revision: Revision,
        *,
        lent: Iterable[Path] = (),
        read: Iterable[Path] = (),
        all_inputs: Iterable[Path] | None = None,
    ) -> None:
        """`lent` are files that Arena has read for the bot, and `read` those that it was seen to open elsewhere.

        `all_inputs` are given if the bot has played a whole test, and can have used no other file.
        """
        self._checkout, self._time = checkout, revision.time
        use = WorkingTreeUse(recipe, checkout)
        installed = use.installed()
        inputs = None if all_inputs is None else set(map(self._real, all_inputs))

        def may_matter(path: Path) -> bool:
            if inputs is None:
                return path.suffix != ".log"
            # A file that the source names may be opened only in a rare position.
            return self._real(path) in inputs or (
                use.names(checkout.current(path)) and not looks_like_output(path)
            )

        guessed = {*use.files, *recipe.in_place, *use.at_full_paths()}
        used = {*filter(may_matter, guessed), *read} - installed
        reached = use.among(used)
        lacking = {
            path: untracked
            for path, untracked in use.not_given.items()
            if may_matter(path) and not self._kept(path)
        }
        self.flaws = list(self._flaws(recipe, use, reached, installed, lacking))
        """The known ways in which it is not the bot of that revision."""
        doubtful = filter(self._may_have_changed, {*used, *installed, *lent})
        self.unknown = sorted(set(map(checkout.real, doubtful)))
        """The files that it gets as they are today, and whose content at that revision nobody knows."""
        self.warnings = list(self.flaws)
        if borrowed := self._listed(path for path in (*reached, *installed) if not self._kept(path)):
            self.warnings.append(
                f"takes {borrowed} from the working tree, since git does not keep it. "
                "If it changes how the bot plays, commit it (`git add -f`)."
            )
        if later := self._listed(path for path, untracked in lacking.items() if not untracked):
            self.warnings.append(
                f"names {later}, which that revision lacks. If the bot needs it, use a later one."
            )

    def _real(self, path: Path) -> str:
        return os.path.realpath(self._checkout.current(path))

    def _listed(self, paths: Iterable[Path]) -> str:
        return listed(map(self._checkout.current, paths), self._checkout.repository.root)

    def _flaws(
        self,
        recipe: Recipe,
        use: WorkingTreeUse,
        reached: Iterable[Path],
        installed: Iterable[Path],
        lacking: dict[Path, bool],
    ) -> Iterator[str]:
        if files := self._listed(filter(self._has_changed, reached)):
            yield (
                f"reaches {files} by a full path or a link, so it gets the working tree's file, which has changed. "
                "Use a path relative to the bot, or PYTHONPATH."
            )
        if files := self._listed(filter(self._has_changed, installed)):
            yield (
                f"imports {files} from the working tree, through an install, and that has changed. "
                "Put the folder that holds its package on PYTHONPATH, and each version gets its own."
            )
        if files := self._listed(filter(self._has_changed, use.built_in_bots())):
            yield (
                f"imports {files} from this Arena, and that has changed. "
                "At that revision, copy the bot with `arena new GAME DIR --from BOT`, and name the copy."
            )
        if files := self._listed(path for path, untracked in lacking.items() if untracked):
            yield (
                f"names {files}, which that revision lacks and git does not track. "
                "If the bot needs it, commit it and use that commit; if not, remove it."
            )
        if recipe.sandbox and (files := self._listed(filter(self._has_changed, use.not_given))):
            yield (
                f"names {files}, which has changed, but the sandbox gives it to neither version. "
                "Name a folder that holds all of the bot."
            )
        if files := self._listed(filter(is_lfs_pointer, use.files)):
            yield f"has only Git LFS's pointer for {files}. Run `git lfs install` and `git lfs fetch --all`."
        home = self._checkout.current(recipe.root / recipe.home)
        if files := self._listed(
            path
            for path in self._checkout.missing_submodules
            if use.names(path) or (recipe.build and path.is_relative_to(home))
        ):
            yield (
                f"lacks the submodule {files}, whose commit is not here. "
                "Run `git submodule update --init --recursive`, and `git fetch` in it."
            )

    def _kept(self, path: Path) -> bool:
        return self._checkout.has(self._checkout.old(path))

    def _has_changed(self, path: Path) -> bool:
        if not self._kept(path):
            return False
        self._checkout.match_line_ends([old := self._checkout.old(path)])
        return not (path.is_file() and filecmp.cmp(path, old, shallow=False))

    def _may_have_changed(self, path: Path) -> bool:
        """Whether git lacks a file, and it or the way to it was touched after the commit."""
        real, root = self._checkout.real(path), self._checkout.repository.root
        reached = self._checkout.current(path)
        if real.is_relative_to(self._checkout.mirror) or self._kept(real) or self._is_installed(reached):
            return False
        way = {reached, *reached.parents, *real.parents}
        untracked = (each for each in way if each.is_relative_to(root) and not self._kept(each))
        # A move or a copy can keep a file's time of modification, but not the time at which its status changed.
        return any(
            max(system.files.status_time(each), each.lstat().st_mtime) > self._time - _CLOCK_SLACK_SECONDS
            for each in {real, *untracked, *filter(Path.is_symlink, way)}
            if each.exists()
        )

    def _is_installed(self, path: Path) -> bool:
        """Installed packages and programs are part of the machine, which all versions share."""
        if "node_modules" in path.parts:
            return True
        if path.is_relative_to(root := self._checkout.repository.root):
            return not is_source_in(path, root)
        return system.files.is_in_system_folder(path) or not is_source_in(path, Path(path.anchor))


def listed(paths: Iterable[Path], root: Path) -> str:
    """A few of the paths, as seen from `root`. One outside it gives only its name, since pages may be published."""
    names = sorted({relative(path, root) if path.is_relative_to(root) else path.name for path in paths})
    return first_few(names)
