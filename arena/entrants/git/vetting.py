"""Checks a repository that came with someone else's bot, since git runs the programs that its settings name."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from arena.entrants.git.repository import SUBMODULE, Repository, git, ignored_paths, is_in_repository
from arena.entrants.sources import check_depth
from arena.errors import InputError

_HARMLESS = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks"
    r"|autocrlf|safecrlf|eol|editor|hookspath|worktree|sparsecheckout\w*)"
    r"|extensions\.(objectformat|refstorage)|remote\..*\.(url|pushurl|fetch|push|tagopt|gh-resolved)"
    r"|submodule\.(.*\.)?(url|active)|lfs\.(repositoryformatversion|.*\.access)|http\..*extraheader"
    r"|includeif\.gitdir:.*\.path"  # GitHub's checkout adds this. What it includes is vetted too.
    r"|(alias|branch|color|commit|gc|gui|init|pull|push|rebase|user)\..*"
)
_FIX = "Clone it afresh with `git clone`, or leave the revision out."


def ignored_if_harmless(warn: Callable[[str], None], folder: Path) -> set[Path]:
    """What git ignores in a folder, or nothing if the repository's settings make git unsafe to run."""
    if not is_in_repository(folder):
        return set()
    if key := _risky_setting(folder):
        warn(
            f"{folder} has the git setting {key!r:.80}, so the sandbox does not ask git what it ignores, "
            "and a file left by an earlier build may play. Remove that setting, or those files."
        )
        return set()
    return ignored_paths(folder)


def vet_repository(repository: Repository) -> None:
    """Refuse a repository that could make git run a program, or read another repository's files."""
    _vet_settings(repository.root)
    _vet_git_folder(repository.root, repository.root)
    for folder, folders, files in os.walk(repository.root / ".git"):
        check_depth(len(Path(folder).relative_to(repository.root).parts), repository.root)
        if "hooks" in folders:
            folders.remove("hooks")
        for path in (Path(folder, name) for name in (*folders, *files)):
            if path.is_symlink() or path.parts[-2:] == ("info", "alternates"):
                raise InputError(f"leads elsewhere, which the sandbox does not allow. {_FIX}", file=path)


def vet_submodules(repository: Repository, commit: str, top: Path) -> None:
    for name, entry in repository.tree(commit).items():
        if entry.mode == SUBMODULE and os.path.exists(repository.root / name / ".git"):
            inner = Repository(repository.root / name)
            _vet_settings(inner.root)
            _vet_git_folder(inner.root, top)
            if inner.find(entry.object):
                vet_submodules(inner, entry.object, top)


def _risky_setting(folder: Path) -> str:
    keys = git(folder, "config", "--local", "--includes", "--name-only", "--list", "-z").split("\0")
    return next((key for key in keys if key and not _HARMLESS.fullmatch(key)), "")


def _vet_settings(folder: Path) -> None:
    if key := _risky_setting(folder):
        raise InputError(
            f"has the git setting {key!r:.80}, which could run a program outside the sandbox. {_FIX}",
            file=folder,
        )


def _vet_git_folder(folder: Path, top: Path) -> None:
    for question in ("--git-dir", "--git-common-dir"):
        place = Path(os.path.realpath(folder / git(folder, "rev-parse", question)))
        if not place.is_relative_to(top / ".git"):
            raise InputError(
                f"keeps its git data outside {top / '.git'}, which the sandbox does not allow. {_FIX}",
                file=folder,
            )
