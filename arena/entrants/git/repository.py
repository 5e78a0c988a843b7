"""Runs git. Nothing here changes a repository's working tree, index or refs."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import Struct

from arena import system
from arena.errors import InputError, suggest
from arena.pathnames import decode_names

LINK, SUBMODULE = "120000", "160000"
MAX_RANGE = 200
"""The most commits in a range. Each of them is checked out whole."""

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.sparseCheckout=false",
    "core.splitIndex=false",  # A split index would write its shared part into .git.
    *(["core.symlinks=true"] if system.files.HAS_LINKS else []),
    "core.longpaths=true",
    "core.safecrlf=false",
    "lfs.skipDownloadErrors=true",  # A file that cannot be fetched stays a pointer, and may not be needed.
    "log.showSignature=false",
    "versionsort.suffix=-",  # This sorts v2-rc1 before v2.
)
# In a git hook these variables point to the hook's repository, which need not be the bot's.
_INHERITED = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)")
_NO_REPOSITORY = "not a git repository (or any"
_DEEPEN = "Run `git fetch --unshallow --tags`, or in GitHub Actions give the checkout `fetch-depth: 0`."


class Revision(Struct, frozen=True):
    name: str
    """The revision as the user typed it."""
    commit: str
    time: int
    """The commit's Unix time."""


class TreeEntry(NamedTuple):
    mode: str
    object: str


class GitError(InputError):
    """Git ran, but ended with an error."""


def git(folder: Path, *arguments: str, feed: bytes = b"", index: Path | None = None) -> str:
    environment = {key: value for key, value in os.environ.items() if not _INHERITED.fullmatch(key)}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    command = ["git", "-C", str(folder), *(word for each in _SETTINGS for word in ("-c", each)), *arguments]
    try:
        done = subprocess.run(command, input=feed, capture_output=True, env=environment)
    except OSError as error:
        raise InputError(
            f"{folder} is read with git, which cannot be run: {error.strerror}. Install it, and put it on PATH."
        ) from None
    if done.returncode:
        raise GitError(f"git failed in {folder}: {' '.join(done.stderr.decode(errors='replace').split())}")
    return decode_names(done.stdout).removesuffix("\n")


def is_in_repository(folder: Path) -> bool:
    """Raises `InputError` if there may be a repository, but git is missing or will not read it."""
    real = folder.resolve()
    mark = next(filter(os.path.lexists, (each / ".git" for each in (real, *real.parents))), None)
    if not mark:
        return False
    if not os.access(mark, os.R_OK):  # Git would say that there is no repository.
        raise InputError(
            "cannot be read, so git cannot say what it ignores. Check its permissions.", file=mark
        )
    try:
        return git(folder, "rev-parse", "--is-inside-work-tree") == "true"
    except GitError as error:
        if _NO_REPOSITORY in str(error):
            return False
        raise InputError(f"Arena must know which files git ignores, but {error}") from None


def ignored_paths(folder: Path) -> set[Path]:
    """What git ignores in a folder. A refusal by git is an error, or a stale product of a build would play."""
    if not is_in_repository(folder):
        return set()
    try:
        listing = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except GitError as error:
        if "not superset of prefix" not in str(error):  # So git fails below a folder that is ignored whole.
            raise
        return set()
    ignored = {folder / name for name in _fields(listing)}
    # If the whole folder is ignored, as hand-ins often are, that does not tell which files a build makes.
    return set() if folder in ignored else ignored


def names_several(revision: str) -> bool:
    return _is_range(revision) or _is_tag_pattern(revision)


def _is_range(revision: str) -> bool:
    """Whether it is like `v1..HEAD`, and is not a search such as `:/wait..`."""
    return ".." in revision and not re.search("[:{]/", revision)


def _is_tag_pattern(revision: str) -> bool:
    """Whether it has a wildcard, and is not a search such as `HEAD^{/fix.*}`."""
    return bool(re.search(r"[*?[]", revision)) and not re.search(r"[{:]", revision)


class Repository(Struct, frozen=True):
    root: Path
    """The top of its working tree, with links resolved."""

    @classmethod
    def around(cls, path: Path) -> Self:
        """The repository that holds a path, which need not exist any more."""
        folder = next(each for each in (path, *path.parents) if os.path.isdir(each))
        try:
            return cls(Path(git(folder, "rev-parse", "--show-toplevel")).resolve())
        except GitError as error:
            if _NO_REPOSITORY not in str(error):
                raise
        raise InputError(
            f"{path} is not in a git repository, so it has no old versions. "
            "Run `git init` and commit it, or keep a copy of the old version and name that."
        )

    def find(self, name: str) -> Revision | None:
        if name.startswith("-") or "\0" in name:
            return None
        with suppress(GitError):
            # This takes two calls, since `^{commit}` would become part of a search such as `:/fix`.
            found = git(self.root, "rev-parse", "--verify", "--quiet", name)
            if re.fullmatch(r"[0-9a-f]+", found):
                line = git(self.root, "rev-list", "-1", "--timestamp", f"{found}^{{commit}}", "--")
                time, commit = line.split()
                return Revision(name, commit, int(time))
        return None

    def resolve(self, name: str) -> Revision:
        if revision := self.find(name):
            return revision
        unknown = f"{self.root} has no revision {name!r}"
        if self.is_shallow():
            raise InputError(f"{unknown}: it is a shallow clone, with only part of the history. {_DEEPEN}")
        if not self.find("HEAD"):
            raise InputError(
                f"{unknown}: it has no commit yet. Commit the bot first, with `git add` and `git commit`."
            )
        start = re.split(r"[~^]|@\{", name)[0]
        if start != name and self.find(start):
            count = git(self.root, "rev-list", "--count", "--first-parent", start, "--")
            raise InputError(
                f"{unknown}: the history of {start} has {count} commit(s). See `git log --oneline`."
            )
        refs = git(self.root, "for-each-ref", "--sort=-creatordate", "--format=%(refname:short)").splitlines()
        near = [ref for ref in refs if ref.endswith(f"/{name}")]
        hint = f"Did you mean {near[0]!r}?" if near else suggest(name, ["HEAD", *refs])
        if name.upper() == "HEAD" or len(hint) > 200:
            hint = "See `git tag` and `git log --oneline`, and write HEAD in capitals."
        raise InputError(f"{unknown}. {hint} If it is on a remote, run `git fetch --tags`.")

    def expand(self, name: str) -> list[str]:
        """The revisions that a range or a tag pattern stands for. Any other name stands for itself."""
        if _is_range(name):
            return self._commits(name)
        return self._tags(name) if _is_tag_pattern(name) else [name]

    def _commits(self, span: str) -> list[str]:
        """The commits of a range, oldest first. A merged branch counts as one commit."""
        first, _, last = span.partition("..")
        if last.startswith(".") or ".." in last:
            raise InputError(f"{span!r} is not a range. Write it with two dots, as in v1..HEAD.")
        start, end = (self.resolve(name or "HEAD").commit for name in (first, last))
        options = ("--first-parent", "--reverse", f"--max-count={MAX_RANGE + 1}")
        commits = git(self.root, "rev-list", *options, f"{start}..{end}", "--").split()
        if not commits:
            raise InputError(
                f"the range {span} has no commit. It holds those after its first end, up to its last."
            )
        if len(commits) > MAX_RANGE:
            raise InputError(f"the range {span} has over {MAX_RANGE} commits. Narrow it, or use tags.")
        # Git's own abbreviations grow with the repository, and a new name would lose a bot its matches.
        return [commit[:10] for commit in commits]

    def _tags(self, pattern: str) -> list[str]:
        """The tags that match, in version order."""
        listing = git(self.root, "tag", "--list", "--no-column", "--sort=version:refname", "--", pattern)
        if not listing:
            fix = (
                f"It is a shallow clone. {_DEEPEN}"
                if self.is_shallow()
                else "See `git tag`, or run `git fetch --tags`."
            )
            raise InputError(f"no tag of {self.root} matches {pattern!r}. {fix}")
        return listing.splitlines()

    def is_shallow(self) -> bool:
        return git(self.root, "rev-parse", "--is-shallow-repository") == "true"

    def tracks(self, path: Path) -> bool:
        return bool(git(self.root, "ls-files", "--", str(path)))

    def working_files(self) -> dict[Path, bool]:
        """Each file that git does not ignore, and whether it is untracked."""
        listing = git(self.root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        return {self.root / line[2:]: line.startswith("?") for line in _fields(listing)}

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for line in _fields(git(self.root, "ls-tree", "-r", "-z", commit)):
            about, _, name = line.partition("\t")
            mode, _, blob = about.split()
            # Git refuses the other names too.
            if all(part != ".git" and system.files.is_valid_name(part) for part in name.split("/")):
                entries[name] = TreeEntry(mode, blob)
        return entries

    def export(self, commit: str, names: Iterable[str], folder: Path, index: Path) -> None:
        """Write files into `folder` as a checkout would, through their filters. `index` is a scratch file."""
        git(self.root, "read-tree", commit, index=index)
        feed = b"".join(os.fsencode(name) + b"\0" for name in names)
        # Without --force, two names that differ only in letter case would be an error on macOS.
        options = ("--force", f"--prefix={folder.as_posix()}/", "-z", "--stdin")
        git(self.root, "checkout-index", *options, feed=feed, index=index)

    def blob_of(self, name: str, content: bytes) -> str:
        """The object that committing this content under this name would make."""
        return git(self.root, "hash-object", "--stdin", f"--path={name}", feed=content)

    def former_names(self, name: str, commit: str) -> Iterator[str]:
        """What a file or folder may have been called at a commit."""
        with suppress(GitError):
            options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z")
            renames = _fields(git(self.root, "diff-index", *options, commit, "--"))
            for old, new in zip(renames[1::3], renames[2::3], strict=True):
                if Path(new).is_relative_to(name) and old.endswith(inside := new.removeprefix(name)):
                    yield old.removesuffix(inside)
            # Following it commit by commit also finds a file that has changed too much for one comparison.
            yield from _fields(
                git(self.root, "log", "--follow", "--name-only", "--format=", "-z", "--", name)
            )

    def first_commit_with(self, name: str) -> str | None:
        commits = git(self.root, "rev-list", "--all", "--abbrev-commit", "--", name).split()
        return commits[-1] if commits else None


def _fields(listing: str) -> list[str]:
    return [field for field in listing.split("\0") if field]
