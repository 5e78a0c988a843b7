"""A recipe lists a bot's files, and says how to build and start it."""

import os
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct

from arena.entrants.launching import PYTHON_WORDS
from arena.entrants.protocols import Framework

RunAs: TypeAlias = Literal["bot", "started", "imported", "referee"]
"""A "bot" speaks to Arena. The others are the bots that an outside referee starts or imports, and that referee."""


class Origin(Struct, frozen=True):
    """What a recipe needs to know about an old version. File names are relative to the recipe's root."""

    shown_root: str
    """What tracebacks show in place of the root, in the form that `git show` takes: `v1.0:bots/`."""
    python_path: tuple[tuple[str, str], ...]
    """Each folder on PYTHONPATH that leads into the repository, with the name of its old form."""
    redirected: tuple[tuple[str, str], ...]
    """The files that the bot imports from those folders, each as its path in the working tree and its name."""
    borrowed: frozenset[str]
    """The files that come from the working tree, since git does not keep them."""
    repository: Path
    flaws: tuple[str, ...] = ()
    """The known ways in which it is not the bot of that revision, as sentences without their subject."""
    unknown: tuple[Path, ...] = ()
    """The files that it gets as they are today, and that may have changed since that revision."""
    lenders: frozenset[Path] = frozenset()
    """Where the `borrowed` files really are."""


class Recipe(Struct, frozen=True):
    root: Path
    """A folder that holds all of `files`."""
    files: tuple[str, ...]
    home: str
    """The folder that the bot runs in, relative to `root`."""
    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    python: str | None = None
    """The interpreter's path, if it is not Arena's."""
    in_place: tuple[Path, ...] = ()
    """Files that the bot reaches by their full paths. They count for its version, but are not copied."""
    origin: Origin | None = None
    """Set if this is an old version from git."""
    requirements: tuple[str, ...] = ()
    """The specifiers of the packages that are installed for it."""
    protocol: str | None = None
    """The bot's protocol, if it is not Arena's own."""
    framework: Framework | None = None
    zip_root: str = ""
    """What tracebacks show in place of the root, if that was unpacked from a zip or a cluster's parcel."""
    sandbox: tuple[Path, ...] = ()
    """If the bot runs in the sandbox, the user's folders that it was found in, which no bot may see."""
    python_path: tuple[str, ...] = ()
    """If the bot was sent from another machine, the folders on PYTHONPATH there."""
    environment: tuple[tuple[str, str], ...] = ()
    listed: frozenset[str] = frozenset()
    """The files that `files` names. These names are relative to `home`, or full paths, as in a version's parts."""
    guessed: frozenset[str] = frozenset()
    """The files that the bot only seems to use, named likewise."""
    possible_outputs: tuple[Path, ...] = ()
    """Full paths that the bot names, and that look like its logs or do not exist yet."""
    left_out: tuple[str, ...] = ()
    """Files that the bot names, but that git ignores and so are taken for products of its build."""
    main_file: str = ""
    """The file that is started, by its path within the hand-in, or else the bot's `command`."""
    choice_note: str = ""
    """Says which other files might have been the main file, and why they were passed over."""
    start_note: str = ""
    """Is added to the message of a crash, since the bot may not have been started as its author meant."""
    build_note: str = ""
    """The same, for a failed build."""
    warnings: tuple[str, ...] = ()
    owner: str = ""
    """Sets apart the entrants of one bot, so that each gets a copy of its own. It is empty for a built-in bot."""
    run_as: RunAs = "bot"
    empty_folders: tuple[str, ...] = ()
    """The folders in `home` that its copy has even if none of `files` is in them."""

    @property
    def takes_hook(self) -> bool:
        """Whether the hook that observes it can be set up. In a referee, it would take the bots' doings for its own."""
        return not self.sandbox and self.run_as in ("bot", "started")

    @property
    def starts_python(self) -> bool:
        return self.command[0] in PYTHON_WORDS

    @property
    def is_observable(self) -> bool:
        """Whether the hook can see the bot's own process."""
        return self.starts_python and self.takes_hook

    def shown_root(self) -> str:
        return self.origin.shown_root if self.origin else os.path.join(self.zip_root or self.root, "")

    def shown_home(self) -> str:
        return os.path.normpath(self.shown_root() + self.home)

    def copied_files(self) -> list[str]:
        redirected = self.origin.redirected if self.origin else ()
        return list(dict.fromkeys([*self.files, *(name for _, name in redirected)]))
