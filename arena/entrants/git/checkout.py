"""A commit's files in the cache, laid out so that a recipe can be made from them as from the working tree.

Git does not keep the ignored files, nor anything outside the repository, so those are links to the real ones.
Where links cannot be made, those that a bot needs are copied.

The whole commit is checked out, with its filters, Git LFS files, links and permissions, whatever `export-ignore` or a
sparse checkout says. A submodule is at its recorded commit, or gets a warning if it is not fetched. A `PYTHONPATH` into
the repository leads to that folder at the revision. An ignored program is an error, unless `build` makes it.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.entrants.cache import cache_folder, locked
from arena.entrants.git.repository import LINK, SUBMODULE, Repository, TreeEntry, ignored_paths
from arena.errors import ArenaError, InputError
from arena.hashing import hash_text
from arena.pathnames import decode_names

_LFS_POINTER = b"version https://git-lfs"
_MAX_POINTER_BYTES = 1024
_MAX_TEXT_BYTES = 64 << 20
_LONG_PATH = 240
"""By default, Windows allows little more."""


class _Tree(NamedTuple):
    """The files that a commit has in the repository itself, or in one submodule."""

    repository: Repository
    commit: str
    files: dict[str, TreeEntry]


class Checkout:
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self._trees: list[_Tree] = []
        self.missing_submodules: list[Path] = []
        """Where the submodules whose commit has not been fetched are in the working tree."""
        self._list(repository, commit)
        # Fetching a submodule gives another entry, so that an entry never needs to grow.
        commits = [(os.fsencode(tree.repository.root), tree.commit) for tree in self._trees]
        self._entry = cache_folder("revisions") / hash_text(commits)
        self.mirror = self._entry / "tree"
        """The folder that stands for `/`, or for the repository's drive, so that a relative path may lead out."""
        self.root = self.old(repository.root)
        self._files = {
            self.old(tree.repository.root) / name: (tree, name) for tree in self._trees for name in tree.files
        }
        folders = {self.root, *map(self.old, self.missing_submodules), *(path.parent for path in self._files)}
        self._folders = {
            each for path in folders for each in (path, *path.parents) if each.is_relative_to(self.root)
        }
        self.ignored = set(map(self.old, ignored_paths(repository.root))) - {*self._files, *self._folders}
        with self._scratch() as scratch:
            if self.root.exists():
                self._retry_lfs_pointers(scratch)
            else:
                self._check_out(scratch / "draft")
            if system.files.HAS_LINKS:
                self._link_what_git_lacks()
            else:
                self._renew_copies(scratch, ())

    def old(self, path: Path) -> Path:
        """Where a path of the working tree is in this checkout."""
        drive = self.repository.root.anchor
        return self.mirror / path.relative_to(drive) if path.is_relative_to(drive) else path

    def current(self, path: Path) -> Path:
        """Where a path of this checkout is in the working tree."""
        drive = self.repository.root.anchor
        return drive / path.relative_to(self.mirror) if path.is_relative_to(self.mirror) else path

    def real(self, path: Path) -> Path:
        """Where a path leads. A copy of a file that git does not keep leads to that file, as a link would."""
        real = Path(os.path.realpath(path))
        return Path(os.path.realpath(self.current(real))) if self._is_lent(real) else real

    def lend(self, files: Iterable[Path]) -> None:
        """Copy into the checkout those of these files that git ignores, or that lie outside the repository."""
        if lent := list(filter(self._is_lent, map(self.old, files))):
            with self._scratch() as scratch:
                self._renew_copies(scratch, lent)

    def has(self, path: Path) -> bool:
        """Whether the commit has this file or folder."""
        real = Path(os.path.realpath(path))
        return real in self._files or real in self._folders

    def match_line_ends(self, paths: Iterable[Path]) -> None:
        """Give files that git calls unchanged the working tree's line ends, so that they are the same version."""
        with self._scratch() as scratch:
            for path in {Path(os.path.realpath(path)) for path in paths} & self._files.keys():
                (tree, name), current = self._files[path], self.current(path)
                if not (os.path.isfile(current) and os.access(current, os.R_OK)):
                    continue
                sizes = {path.stat().st_size, current.stat().st_size}
                if len(sizes) == 1 or max(sizes) > _MAX_TEXT_BYTES:
                    continue
                content = current.read_bytes()
                alike = content.replace(b"\r\n", b"\n") == path.read_bytes().replace(b"\r\n", b"\n")
                if alike and tree.repository.blob_of(name, content) == tree.files[name].object:
                    (draft := scratch / "text").write_bytes(content)
                    draft.chmod(path.stat().st_mode)
                    system.files.move(draft, path)

    def _list(self, repository: Repository, commit: str) -> None:
        self._trees.append(tree := _Tree(repository, commit, {}))
        for name, entry in repository.tree(commit).items():
            if entry.mode != SUBMODULE:
                tree.files[name] = entry
                continue
            inner = Repository(repository.root / name)
            if os.path.exists(inner.root / ".git") and inner.find(entry.object):
                self._list(inner, entry.object)
            else:
                self.missing_submodules.append(inner.root)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Lock the entry, and give a folder for drafts. Renaming a finished draft leaves nothing half written."""
        try:
            with locked(self._entry):
                system.files.remove_tree(scratch := self._entry / "scratch")
                scratch.mkdir()
                try:
                    yield scratch
                finally:
                    system.files.remove_tree(scratch)
        except OSError as error:
            fix = "Check the disk's free space and permissions."
            if max(len(str(error.filename)), len(str(error.filename2))) > _LONG_PATH:
                fix += " If the path is too long, set XDG_CACHE_HOME to a folder with a short one."
            raise ArenaError(f"cannot copy an old version: {error}. {fix}") from None

    def _check_out(self, draft: Path) -> None:
        if clashes := self._files.keys() & self._folders:  # A link there could lead a write out of the cache.
            raise InputError(
                "is both a file and a folder in that commit. Commit it again.",
                file=self.current(min(clashes)),
            )
        for folder in sorted(self._folders):  # Parents come first, so that no depth makes this recurse.
            (draft / folder.relative_to(self.root)).mkdir(parents=True, exist_ok=True)
        for repository, commit, files in self._trees:
            folder = draft / repository.root.relative_to(self.repository.root)
            repository.export(commit, files, folder, draft.with_name("index"))
            for link in filter(Path.is_symlink, map(folder.joinpath, files)):
                target = Path(os.path.realpath(link))
                if link.readlink().is_absolute() and target.is_relative_to(self.repository.root):
                    link.unlink()
                    link.symlink_to(self.old(target))
        self.root.parent.mkdir(parents=True, exist_ok=True)
        system.files.move(draft, self.root)

    def _retry_lfs_pointers(self, scratch: Path) -> None:
        """Git LFS may have fetched by now what it lacked when the checkout was made."""
        for repository, commit, files in self._trees:
            folder = self.old(repository.root)
            if names := [
                name for name, entry in files.items() if entry.mode != LINK and is_lfs_pointer(folder / name)
            ]:
                repository.export(commit, names, scratch / "files", scratch / "index")
                for name in names:
                    system.files.move(scratch / "files" / name, folder / name)

    def _is_lent(self, path: Path) -> bool:
        is_outside = path.is_relative_to(self.mirror) and not path.is_relative_to(self.root)
        is_ignored = not self.ignored.isdisjoint([path, *path.parents])
        return (is_outside or is_ignored) and path not in self._files and os.path.isfile(self.current(path))

    def _paths_in(self, record: Path) -> set[Path]:
        """The copies or links that an earlier run has noted."""
        names = decode_names(record.read_bytes()).split("\0") if record.exists() else []
        return {self.mirror / name for name in names if name}

    def _renew_copies(self, scratch: Path, added: Iterable[Path]) -> None:
        record = self._entry / "copies"
        paths = {*added, *self._paths_in(record)}
        record.write_bytes(b"\0".join(os.fsencode(path.relative_to(self.mirror)) for path in paths))
        # Nothing is written through a link, since it may lead into the working tree.
        for path in filter(_is_free_of_links, paths):
            if not self._is_lent(path):
                if path.is_file():
                    path.unlink()
            elif _stamp(path) != _stamp(source := self.current(path)):
                with suppress(FileExistsError, NotADirectoryError):  # The commit may have a file in the way.
                    path.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, draft := scratch / "copy")
                    os.utime(draft, ns=(source.stat().st_mtime_ns,) * 2)
                    system.files.move(draft, path)

    def _link_what_git_lacks(self) -> None:
        wanted = set(self.ignored)
        for folder in self.repository.root.parents:
            with suppress(OSError):
                wanted.update(map(self.old, folder.iterdir()))
        record = self._entry / "links"
        for path in self._paths_in(record) - wanted - self._files.keys():
            if path.is_symlink() and _is_free_of_links(path.parent):
                path.unlink()
        record.write_bytes(b"\0".join(os.fsencode(path.relative_to(self.mirror)) for path in wanted))
        for path in sorted(wanted):
            # Nothing is written through a link, since it may lead into the working tree.
            if not os.path.lexists(path) and _is_free_of_links(path.parent):
                # The commit may have a file in the way, and the path may be deeper than any bot's.
                with suppress(FileExistsError, NotADirectoryError, RecursionError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.symlink_to(self.current(path))


def is_lfs_pointer(path: Path) -> bool:
    return path.stat().st_size < _MAX_POINTER_BYTES and path.read_bytes().startswith(_LFS_POINTER)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def _is_free_of_links(path: Path) -> bool:
    return Path(os.path.realpath(path)) == path
