"""Builds one environment for each interpreter and set of requirements, and keeps it in the cache.

An environment's own `python` would run the `.pth` files of its packages, so only bots and their builds start it.
Arena reads what it needs from the files.
"""

import sys
import sysconfig
import tempfile
from collections.abc import Collection
from contextlib import ExitStack
from importlib.metadata import distribution, distributions
from pathlib import Path

import msgspec
from msgspec import Struct

from arena import system
from arena.entrants.build_jobs import Builder, OnBuild, run_builds
from arena.entrants.cache import cache_folder, locked
from arena.entrants.observing.packages import Packages
from arena.entrants.recipe import Recipe
from arena.entrants.requirements.specifiers import specifier
from arena.entrants.versions import reported_version
from arena.errors import InputError
from arena.hashing import hash_text
from arena.match.build import BuildSpec
from arena.match.spec import Program

_PACKAGES = "required/site-packages"
_RECORD_FILE, _FAILED_FILE = "environment.json", "failed"
_MAX_CAUSE = 400


class Environment(Struct, frozen=True):
    folder: str
    pins: tuple[str, ...]
    """The exact version of each installed package, as a specifier."""
    states: dict[str, str]
    """A hash for each name that they can be imported by."""

    @property
    def python(self) -> Path:
        scripts = sysconfig.get_path("scripts", "venv", {"base": self.folder})
        return Path(scripts, system.commands.program_names("python")[0])


def cached_environment(recipe: Recipe) -> Environment | None:
    return _read_record(_entry(recipe))


def has_failed(recipe: Recipe) -> bool:
    """Whether the last attempt to install the bot's requirements failed."""
    return (_entry(recipe) / _FAILED_FILE).exists()


def install(
    recipes: Collection[Recipe], workers: Builder, on_build: OnBuild, *, rebuild: bool
) -> dict[Recipe, Environment | str]:
    """For each bot that has requirements, its environment, or else why that could not be built."""
    entries = {recipe: _entry(recipe) for recipe in recipes if recipe.requirements}
    results: dict[Path, Environment | str] = {}
    with ExitStack() as held:
        jobs, drafts = {}, {}
        # All runs lock in one order, so none deadlock.
        for entry, recipe in sorted({entry: recipe for recipe, entry in entries.items()}.items()):
            held.enter_context(locked(entry))
            if not rebuild and (cached := _read_record(entry)):
                results[entry] = cached
                continue
            on_build(recipe.shown_home(), ["pip", "install", *recipe.requirements])
            for left_by_a_kill in entry.glob("draft-*"):
                system.files.remove_tree(left_by_a_kill)
            drafts[entry] = draft = Path(tempfile.mkdtemp(prefix="draft-", dir=entry))
            held.callback(system.files.remove_tree, draft)
            jobs[entry] = BuildSpec(entry.name, _installer(recipe, draft))
        for entry, record in run_builds(jobs, workers):
            results[entry] = _explain(record.failure) if record.failure else _keep(drafts[entry], entry)
            if isinstance(results[entry], str):
                (entry / _FAILED_FILE).touch()
    return {recipe: results[entry] for recipe, entry in entries.items()}


def _entry(recipe: Recipe) -> Path:
    python = recipe.python or sys.executable
    key = hash_text(ascii(python), reported_version(python, "/"), recipe.requirements, size=16)
    return cache_folder("environments") / key


def _read_record(entry: Path) -> Environment | None:
    try:
        environment = msgspec.json.decode((entry / _RECORD_FILE).read_bytes(), type=Environment)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return environment if Path(environment.folder).is_dir() else None


def _installer(recipe: Recipe, draft: Path) -> Program:
    script, pip_folder = Path(__file__).with_name("install.py"), distribution("pip").locate_file("")
    arguments = [str(script), str(draft / "env"), _PACKAGES, str(pip_folder), *recipe.requirements]
    return Program([recipe.python or sys.executable, "-E", *arguments], str(draft), {"TMPDIR": str(draft)})


def _keep(draft: Path, entry: Path) -> Environment | str:
    """Move a new environment into place. An older one stays beside it, since another run may be using that."""
    folders = [str(draft / "env" / _PACKAGES)]
    try:
        pins = sorted(specifier(f"{each.name}=={each.version}") for each in distributions(path=folders))
        packages = Packages(folders)
        states = {name: packages.state(name) for name in packages.names()}
    except (InputError, ValueError, KeyError, OSError):
        return (
            "its requirements could not be installed: a package's metadata is damaged. Name another version."
        )
    if not (folder := entry / hash_text(pins, states, size=8)).exists():
        system.files.move(draft / "env", folder)
    environment = Environment(str(folder), tuple(pins), states)
    (entry / _RECORD_FILE).write_bytes(msgspec.json.encode(environment))
    (entry / _FAILED_FILE).unlink(missing_ok=True)
    return environment


def _explain(failure: str) -> str:
    ending, *log = failure.splitlines()
    errors = [line.removeprefix("ERROR: ") for line in log if line.startswith("ERROR: ")]
    # pip ends with its verdict, but for a conflict with a link to its manual.
    causes = [line for line in errors if not line.startswith("ResolutionImpossible")][-1:] or [
        ending,
        *log[-1:],
    ]
    if any("Retrying" in line for line in log):
        causes.append("the package index could not be reached")
    return (
        f"its requirements could not be installed: {'; '.join(causes)[:_MAX_CAUSE].rstrip('.')}. "
        "Check the names and versions: each must have a wheel for this Python and machine."
    )
