"""Chooses the files of a new bot's folder, and writes them without overwriting anything."""

import os
from contextlib import suppress
from pathlib import Path

from arena.entrants.sources import BOT_FILE, is_clutter
from arena.errors import InputError, suggest
from arena.registry import builtin_bots, kits
from arena.starter.copying import standalone_sources
from arena.system import commands

TOURNAMENT_FILE = "tournament.yaml"
_OPPONENTS = ("random", "baseline", "champion")
_LANGUAGE_ALIASES = {"py": "python", "js": "javascript", "node": "javascript", "c++": "cpp"}


def language_named(word: str) -> str:
    return _LANGUAGE_ALIASES.get(word.lower(), word.lower())


def _refuse_if_bare(game: str) -> None:
    if not (kits(game) or builtin_bots(game)):
        raise InputError(
            f"{game} has no starter kit and no built-in bot to copy. Write a bot as docs/writing-a-bot.md shows, "
            "or as its contest does if an outside referee plays it."
        )


def kit_files(game: str, language: str) -> dict[str, str]:
    """The files of a starter kit: the text of each by its name. The first is the one to edit."""
    _refuse_if_bare(game)
    if language not in (offered := kits(game)):
        fix = suggest(language, offered) if offered else "Start from a built-in bot with --from."
        raise InputError(f"{game} has no starter kit in {language!r}. {fix}")
    kit = offered[language]
    tools = {}
    for role, programs in kit.tools.items():
        tools[role] = next((name for name in programs if commands.find_program(name, ".")), None)
        if not tools[role]:
            raise InputError(
                f"the {language} kit needs {' or '.join(programs)}, which was not found. "
                f"Install {kit.toolchain or 'it'} and put it on PATH, or choose another --lang."
            )
    sources = {file.name: file.read_text(encoding="utf-8") for file in map(Path, kit.files)}
    command, build = kit.command.format_map(tools), kit.build.format_map(tools)
    return sources | _settings(game, command, build, kit.ignore, opponents(game))


def builtin_files(game: str, name: str) -> dict[str, str]:
    """The files of an editable copy of a built-in bot, in the same form as `kit_files` gives."""
    _refuse_if_bare(game)
    if name not in (bots := builtin_bots(game)):
        fix = suggest(name, bots) if bots else "Leave out --from."
        raise InputError(f"{game} has no built-in bot {name!r}. {fix}")
    sources = standalone_sources(bots[name])
    rivals = [name, *(other for other in opponents(game) if bots[other] != bots[name])]
    return sources | _settings(game, f"python {next(iter(sources))}", "", ["__pycache__/"], rivals)


def opponents(game: str) -> list[str]:
    """Built-in bots to measure a new one against, the weakest first."""
    bots = builtin_bots(game)
    # A champion's matches are slow, and tell a beginner little.
    return [name for name in _OPPONENTS[:2] if name in bots] or list(bots)[:1]


def _settings(game: str, command: str, build: str, ignore: list[str], rivals: list[str]) -> dict[str, str]:
    bot = [
        f"# How Arena {'builds and starts' if build else 'starts'} this bot. It does so in a copy of this folder.",
        *([f"build: {build}"] if build else []),
        f"command: {command}",
    ]
    tournament = [
        f"# Play it with `arena run {TOURNAMENT_FILE}`. After an edit, only your bot's matches are played again.",
        f"game: {game}",
        "rounds: 5  # more rounds give surer ratings",
        "bots:",
        "  - {name: mine, path: .}",
        *(f"  - {name}" for name in rivals),
        *(f"  # - {name}" for name in _OPPONENTS[2:] if name in builtin_bots(game) and name not in rivals),
        *([] if rivals else ["  - {name: twin, path: .}"]),
    ]
    files = {BOT_FILE: bot, TOURNAMENT_FILE: tournament, ".gitignore": ["/results/", *ignore]}
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def write_folder(folder: Path, files: dict[str, str]) -> None:
    """Write the files into a new or empty folder. One that holds only clutter, such as `.git`, counts as empty."""
    written = []
    try:
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError("is not a folder. Name a new or empty one.", file=folder)
        folder.mkdir(parents=True, exist_ok=True)
        if held := sorted(name for name in os.listdir(folder) if not is_clutter(name)):
            raise InputError(f"is not empty: it holds {held[0]!r}. Name a new or empty folder.", file=folder)
        for name, text in files.items():
            with (folder / name).open("x", encoding="utf-8", newline="\n") as file:
                written.append(folder / name)
                file.write(text)
    except OSError as error:
        for path in written:  # A half-written kit would block the next attempt.
            with suppress(OSError):
                path.unlink()
        raise InputError(f"cannot be written: {error.strerror}. Name another folder.", file=folder) from None
