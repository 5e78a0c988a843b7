"""Starter kits. Each game's folder has a bot in each language, and `shared` has the protocol loops."""

from pathlib import Path
from typing import Any

from arena.system import commands

__all__ = ["kits_in"]

_HERE = Path(__file__).parent
_LANGUAGES: dict[str, dict[str, Any]] = {
    "python": {"files": ["bot.py"], "command": "python bot.py", "ignore": ["__pycache__/"]},
    "javascript": {
        # package.json keeps `require` working inside a project of ES modules.
        "files": ["bot.js", "arena.js", "package.json"],
        "command": "node bot.js",
        "tools": {"node": ["node"]},
        "toolchain": "Node.js 16 or newer",
    },
    "cpp": {
        "files": ["bot.cpp", "arena.hpp", "json.hpp"],
        "build": " ".join(["{compiler} -std=c++17 -O2 -Wall", *commands.STATIC_FLAGS, "-o bot bot.cpp"]),
        "command": "./bot",
        "ignore": ["/bot", "/bot.exe"],
        "tools": {"compiler": ["c++", "g++", "clang++"]},
        "toolchain": "a C++17 compiler",
    },
    "java": {
        "files": ["MyBot.java", "Bot.java", "Json.java"],
        "build": "javac -encoding UTF-8 -sourcepath . -d classes MyBot.java",
        # One collector thread suits a bot that has one core. Perf data is off, as a killed JVM leaves its
        # file behind.
        "command": "java -XX:+UseSerialGC -XX:-UsePerfData -cp classes MyBot",
        "ignore": ["/classes/"],
        "tools": {"javac": ["javac"], "java": ["java"]},
        "toolchain": "a JDK, version 11 or newer",
    },
}


def kits_in(folder: Path) -> dict[str, dict[str, Any]]:
    """Return a kit, with its shared files, for each of bot.py, bot.js, bot.cpp and MyBot.java in a folder."""
    kits = {}
    for language, keys in _LANGUAGES.items():
        own, *shared = keys["files"]
        if (folder / own).is_file():
            files = [folder / own, *(_HERE / "shared" / name for name in shared)]
            kits[language] = keys | {"files": list(map(str, files))}
    return kits


ANTS = kits_in(_HERE / "ants")
BOMBERMAN = kits_in(_HERE / "bomberman")
PACMAN = kits_in(_HERE / "pacman")
TETRIS = kits_in(_HERE / "tetris")
TRON = kits_in(_HERE / "tron")
