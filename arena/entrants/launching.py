"""How a bot is started: its command, given or worked out from its files."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.config.settings import Command
from arena.entrants.archives import is_archive
from arena.entrants.candidates import explain_main_file, ranked
from arena.entrants.references import INTERPRETERS
from arena.entrants.scripts import missing_script
from arena.entrants.shell_syntax import refuse_shell_syntax
from arena.entrants.sources import BOT_FILE
from arena.errors import InputError, first_few
from arena.pathnames import in_order, slashed
from arena.registry import Adapter, EntryFile
from arena.system import commands

PYTHON_WORDS = ("python", "python3")
"""As a command's first word, these mean the bot's own interpreter."""

_LAUNCHERS = {
    ".py": ["python"],
    ".js": ["node"],
    ".mjs": ["node"],
    ".cjs": ["node"],
    ".jar": ["java", "-jar"],
}
_MAIN_STEMS = ("bot", "main", "mybot", "my_bot", "__main__")
_LIKE_BOT_FILE = re.compile(r"(?i)bot\.ya?ml(\.txt)?")


class Guess(NamedTuple):
    """How to start a bot that has no `command`."""

    file: Path
    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    note: str = ""
    """Says which other files might have been started."""


def command_words(command: Command, key: str) -> tuple[str, ...]:
    try:
        words = commands.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"`{key}` cannot be split into words: {error}. Check its quotes.") from None
    if not words or not words[0]:
        raise InputError(f"`{key}` is empty. Name a program, or leave the key out.")
    refuse_shell_syntax(command, words, key)
    return ("python" if words[0].lower() == "python.exe" else words[0], *words[1:])


def looks_like_a_bot(folder: Path) -> bool:
    names = [BOT_FILE, *(stem + suffix for stem in _MAIN_STEMS for suffix in _LAUNCHERS)]
    return any(os.path.isfile(folder / name) for name in names)


def guess_for_folder(
    folder: Path, files: set[Path], adapter: Adapter | None, templates: Collection[Path], hand_in: Path
) -> Guess:
    """`templates` are the framework's blank bots. The note gives paths as they are within `hand_in`."""
    loads, entries = (adapter.loads, adapter.entry_files) if adapter else ([], {})
    top = in_order(file for file in files if file.parent == folder)
    archives = list(filter(is_archive, top))
    if loaded := ranked(files, loads, templates):
        note = explain_main_file(loaded[0], loaded[1:], archives, hand_in)
        return Guess(loaded[0].file, _command_for(loaded[0].file, folder), note=note)
    misnamed = [file for file in top if _LIKE_BOT_FILE.fullmatch(file.name)]
    if misnamed and not (folder / BOT_FILE).exists():  # A guess might start the wrong script.
        raise InputError(f"holds {misnamed[0].name}, which is not read. Rename it {BOT_FILE}.", file=folder)
    # A script beside a file that Arena cannot start is only its helper, unless it has a main script's name.
    if looks_like_a_bot(folder):
        entries = {name: entry for name, entry in entries.items() if entry.command}
    scripts = [file for file in top if file.suffix.lower() in _LAUNCHERS]
    names = [*entries, *_usual_names(folder, scripts, _LAUNCHERS)]
    has_usual_name = bool(ranked(top, names))
    if not has_usual_name and len(scripts) == 1:
        names.append(scripts[0].name)
    if not ranked(top, names):
        executables = [file for file in top if file.suffix.lower() in system.files.PROGRAM_SUFFIXES]
        usual = _usual_names(folder, executables, system.files.PROGRAM_SUFFIXES)
        names += [executables[0].name] if len(executables) == 1 else usual
    if not (found := ranked(top, names)):
        raise InputError(_why_no_main_file(files, archives, loads), file=folder)
    chosen, main = found[0], found[0].file
    if not (entry := entries.get(names[chosen.name_index])):
        command, build = _command_for(main, folder), tuple[str, ...]()
    elif entry.command:
        copies = {each.file for each in found[1:] if each.is_copy}
        sources = [file.name for file in top if file not in copies]
        command, build = _fill(entry.command, main.name, sources), _fill(entry.build, main.name, sources)
    else:
        message = f"holds {main.name}, which Arena cannot start by itself. Give its `command` and `build`."
        raise InputError(message, file=folder)
    # A file in a subfolder is never started, but may be the real bot.
    below = (file for file in files - {*top} if "node_modules" not in file.parts)
    others = [each for each in found[1:] if f"./{each.file.name}" not in command]
    others += ranked(below, [main.name] if has_usual_name else names)
    return Guess(main, command, build, explain_main_file(chosen, others, archives, hand_in))


def _usual_names(folder: Path, scripts: list[Path], suffixes: Collection[str]) -> list[str]:
    """The names that the main one of a folder's scripts may have, with the likeliest first."""
    uses = Counter(script.stem.lower() for script in scripts)
    # Of bot.py and bot.js neither is likelier, so a name that only one script has comes before them.
    stems = sorted((*_MAIN_STEMS, folder.name.lower()), key=lambda stem: uses[stem] > 1)
    return [stem + suffix for stem in stems for suffix in suffixes]


def _why_no_main_file(files: set[Path], archives: list[Path], loads: list[str]) -> str:
    if not files:
        return "holds no files. Send the bot again."
    if len(archives) > 1:
        return f"holds several archives: {first_few([each.name for each in archives])}. Send the bot as one."
    if loads:
        return f"holds no {' or '.join(loads)}. Give the bot's file that name."
    return f"does not say how to start the bot. Add a {BOT_FILE} with `command: ...`."


def command_for_file(file: Path, entries: Mapping[str, EntryFile]) -> tuple[str, ...]:
    try:
        return _command_for(file, file.parent)
    except InputError:
        for name, entry in entries.items():
            if file.suffix and Path(name).suffix == file.suffix.lower() and entry.command and not entry.build:
                return _fill(entry.command, file.name, [])
        raise


def _fill(words: list[str], file: str, neighbours: list[str]) -> tuple[str, ...]:
    filled: list[str] = []
    for word in words:
        if word.startswith("*."):
            filled += (f"./{name}" for name in neighbours if name.endswith(word[1:]))
        else:
            filled.append(word.replace("{file}", file))
    return tuple(filled)


def _command_for(file: Path, home: Path) -> tuple[str, ...]:
    if launcher := _LAUNCHERS.get(file.suffix.lower()):
        name = file.relative_to(home).as_posix()
        return (*launcher, f"./{name}" if name.startswith("-") else name)
    if file.is_file():
        with file.open("rb") as content:
            if system.files.is_executable(file) or content.read(2) == b"#!":
                return (f"./{file.name}",)
    raise InputError(
        "is not a .py, .js or .zip file or an executable. Say how to start it with `command`.", file=file
    )


def programs(command: tuple[str, ...], home: Path) -> set[Path]:
    """The files that a command runs as programs, except interpreters and installed packages."""
    words = [word for word in command if Path(word).suffix.lower() in _LAUNCHERS]
    words += own_program_names(command)
    return {Path(os.path.normpath(home / word)) for word in words if "node_modules/" not in slashed(word)}


def own_program_names(command: tuple[str, ...]) -> list[str]:
    """The files that a command's first word may mean, if that is a path and no interpreter. `./bot` may be bot.exe."""
    if not _starts_with_path(command) or INTERPRETERS.fullmatch(Path(command[0]).name):
        return []
    return commands.program_names(command[0])


def with_full_interpreter(command: tuple[str, ...], home: Path) -> tuple[str, ...]:
    """A virtual environment's Scripts/python.exe works only where it is, so a copy of it must not be started."""
    if _starts_with_path(command) and (found := commands.find_program(command[0], home)):
        scripts = Path(found).parent
        if scripts.name == "Scripts" and scripts.with_name("pyvenv.cfg").exists():
            return (found, *command[1:])
    return command


def _starts_with_path(command: tuple[str, ...]) -> bool:
    return bool(command and os.path.dirname(command[0]))


def is_startable(program: str, home: Path) -> bool:
    return program in PYTHON_WORDS or commands.find_program(program, home) is not None


def installed_program(name: str) -> str | None:
    """Look a program up on PATH, skipping relative folders, which could lead to a bot's own files."""
    folders = filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep))
    return None if os.path.dirname(name) else commands.find_program(name, "", os.pathsep.join(folders))


def ask_program(command: list[str], folder: str | None = None) -> subprocess.CompletedProcess[bytes]:
    """Run a program that should answer at once. If it cannot start or does not end, its output is empty."""
    try:
        return subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(command, 1, b"", b"")


def check_startable(command: tuple[str, ...], home: Path, advice: str = "") -> None:
    """Refuse a command whose program or script is not there. `advice` replaces the usual fix."""
    if not is_startable(program := command[0], home):
        fix = "Install it, or check `command`."
        if is_startable(f"./{program}", home):
            fix = f"Write ./{program}."
        elif os.path.isfile(home / program):
            raise InputError(
                f"{program} cannot be started, since Windows runs only .exe and .bat files, and reads no #! line. "
                f"Name its interpreter, as in `command: bash {commands.quote(program)}`."
            )
        elif any(is_startable(" ".join(command[:end]), home) for end in range(2, min(len(command), 9) + 1)):
            fix = "Put a path that has spaces into quotes."
        raise InputError(f"the program {program!r} was not found. {advice or fix}")
    if script := missing_script(command, home):
        raise InputError(f"there is no script {script!r} in {home}. {advice or 'Check `command`.'}")


def find_python(name: str, base: Path) -> str:
    # Links are not resolved, because a virtual environment's python is a link and works only by that path.
    program = os.path.abspath(base / os.path.expanduser(name)) if os.path.dirname(name) else name
    if (found := commands.find_program(program, os.curdir)) and system.files.is_executable(Path(found)):
        return os.path.abspath(found)
    raise InputError(f"the interpreter {name!r} was not found. Install it, or check `python`.")
