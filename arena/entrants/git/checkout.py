"""A commit's files in the cache, laid out so that a recipe can be made from them as from the working tree.

A repository may be far larger than its bot, so each file is an empty placeholder until it is asked for.
What git does not keep, which is the ignored files and all around the repository, is linked in. Every step
looks at what is there and adds the rest by renaming, so an interrupted one leaves nothing half done.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.entrants.cache import cache_folder, locked
from arena.entrants.git.repository import LINK, SUBMODULE, Repository, TreeEntry, ignored_paths
from arena.errors import ArenaError
from arena.hashing import hash_text

_LFS_POINTER = b"version https://git-lfs"
_MAX_POINTER_BYTES = 1024
_MAX_TEXT_BYTES = 64 << 20


class _File(NamedTuple):
    repository: Repository
    """The one that has it, which may be a submodule."""
    commit: str
    name: str
    entry: TreeEntry


class Checkout:
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self._entry = cache_folder("revisions") / hash_text(os.fsencode(repository.root), commit, size=16)
        self.mirror = self._entry / "tree"
        """Stands for `/`, so that a relative path may lead out of the repository."""
        self.root = self.old(repository.root)
        self.missing_submodules: list[Path] = []
        self.ignored = {self.old(path) for path in ignored_paths(repository.root)}
        self._files = dict(self._list(repository, commit))
        self._folders = {self.root, *self.missing_submodules}
        for parent in {path.parent for path in self._files}:
            self._folders.update(each for each in (parent, *parent.parents) if each.is_relative_to(self.root))
        self.ignored -= {*self._files, *self._folders}
        self._filled: set[Path] = set()
        with self._writing():
            self._lay_out()
            self._link_the_rest()

    def old(self, path: Path) -> Path:
        """The counterpart here of a path in the working tree."""
        return self.mirror / path.relative_to(path.anchor)

    def authored(self, path: Path) -> Path:
        """The counterpart in the working tree of a path here."""
        return "/" / path.relative_to(self.mirror) if path.is_relative_to(self.mirror) else path

    def has(self, path: Path) -> bool:
        """Whether the commit has this file or folder."""
        real = Path(os.path.realpath(path))
        return real in self._files or real in self._folders

    def fill(self, paths: Iterable[Path]) -> bool:
        """Give these files their content. Returns whether any of them had not been asked for before."""
        wanted = ({Path(os.path.realpath(path)) for path in paths} & self._files.keys()) - self._filled
        if wanted:
            with self._writing():
                for path, fresh in self._export(
                    p for p in wanted if not p.stat().st_size or is_lfs_pointer(p)
                ):
                    fresh.replace(path)
                for path in wanted:
                    self._match_line_ends(path)
            self._filled |= wanted
        return bool(wanted)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with locked(self._entry):
                system.files.remove_tree(self._entry / "scratch")
                (self._entry / "scratch").mkdir()
                try:
                    yield
                finally:
                    system.files.remove_tree(self._entry / "scratch")
        except OSError as error:
            raise ArenaError(
                f"cannot copy an old version: {error}. Check the disk's free space and permissions."
            ) from None

    def _list(self, repository: Repository, commit: str) -> Iterator[tuple[Path, _File]]:
        root = self.old(repository.root)
        for name, entry in repository.tree(commit).items():
            if entry.mode != SUBMODULE:
                yield root / name, _File(repository, commit, name, entry)
                continue
            inner = Repository(repository.root / name)
            if os.path.exists(inner.root / ".git") and inner.find(entry.object):
                yield from self._list(inner, entry.object)
            else:
                self.missing_submodules.append(root / name)

    def _export(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
        """Each of these, with a fresh copy of it from git."""
        groups: dict[tuple[Repository, str], dict[str, Path]] = defaultdict(dict)
        for path in paths:
            file = self._files[path]
            groups[file.repository, file.commit][file.name] = path
        for number, ((repository, commit), group) in enumerate(groups.items()):
            (scratch := self._entry / "scratch" / str(number)).mkdir()
            folder = repository.export(commit, group, scratch)
            yield from ((path, folder / name) for name, path in group.items())

    def _lay_out(self) -> None:
        for folder in sorted(self._folders):
            if folder.is_symlink():  # it was lent by the working tree, before a submodule was fetched
                folder.unlink()
            folder.mkdir(parents=True, exist_ok=True)
        links = []
        for path, file in self._files.items():
            if os.path.lexists(path):
                continue
            if file.entry.mode == LINK:
                links.append(path)
            else:
                path.touch()
        for path, fresh in self._export(links):
            target = fresh.readlink()
            if target.is_absolute() and (real := Path(os.path.realpath(target))).is_relative_to(
                self.repository.root
            ):
                target = self.old(real)
            path.symlink_to(target)

    def _link_the_rest(self) -> None:
        wanted = set(self.ignored)
        for folder in self.repository.root.parents:
            with suppress(OSError):
                wanted.update(map(self.old, folder.iterdir()))
        record = self._entry / "links"
        before = os.fsdecode(record.read_bytes()).split("\0") if record.exists() else []
        for path in {self.mirror / name for name in before if name} - wanted - self._files.keys():
            if path.is_symlink() and _is_direct(path.parent):
                path.unlink()
        record.write_bytes(b"\0".join(os.fsencode(path.relative_to(self.mirror)) for path in wanted))
        for path in sorted(wanted):
            # Never through a link, which may lead into the working tree.
            if not os.path.lexists(path) and _is_direct(path.parent):
                with suppress(FileExistsError, NotADirectoryError):  # the commit has a file in the way
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.symlink_to(self.authored(path))

    def _match_line_ends(self, path: Path) -> None:
        """A file that git calls unchanged may have other line ends than a checkout, and is the same version."""
        file, current = self._files[path], self.authored(path)
        if not (os.path.isfile(current) and os.access(current, os.R_OK)):
            return
        sizes = {path.stat().st_size, current.stat().st_size}
        if len(sizes) == 1 or max(sizes) > _MAX_TEXT_BYTES:
            return
        content = current.read_bytes()
        alike = content.replace(b"\r\n", b"\n") == path.read_bytes().replace(b"\r\n", b"\n")
        if alike and file.repository.blob_of(file.name, content) == file.entry.object:
            (fresh := self._entry / "scratch" / "text").write_bytes(content)
            fresh.chmod(path.stat().st_mode)
            fresh.replace(path)


def is_lfs_pointer(path: Path) -> bool:
    return path.stat().st_size < _MAX_POINTER_BYTES and path.read_bytes().startswith(_LFS_POINTER)


def _is_direct(path: Path) -> bool:
    return os.path.realpath(path) == str(path)
