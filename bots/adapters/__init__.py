"""Adapters, which let bots of the original contests play unchanged. `arena.registry.Adapter` explains the keys."""

from typing import Any

_SCRIPTS = {
    ".py": "python",
    ".py3": "python",
    ".pypy": "pypy",
    ".js": "node",
    ".jar": "java -jar",
    ".rb": "ruby",
    ".pl": "perl",
    ".php": "php",
    ".lua": "lua",
    ".tcl": "tclsh",
    ".rkt": "racket",
    ".coffee": "coffee",
}
_OTHER_LANGUAGES = ".adb .clj .cs .d .dart .groovy .hs .lisp .m .ml .pas .scala .ss .vb"


def _entry_files(stem: str) -> dict[str, Any]:
    """The Google AI Challenges told a bot's language from the suffix of one file, whose stem was fixed."""

    def compiled(build: str) -> dict[str, Any]:
        return {"command": [f"./{stem}"], "build": build.split()}

    cpp = compiled(f"c++ -O2 -o {stem} *.cc *.cpp *.c")
    return {
        **{stem + suffix: {"command": [*words.split(), "{file}"]} for suffix, words in _SCRIPTS.items()},
        f"{stem}.java": {"command": ["java", "-cp", ".", stem], "build": ["javac", "-cp", ".", "{file}"]},
        f"{stem}.cc": cpp,
        f"{stem}.cpp": cpp,
        f"{stem}.c": compiled(f"cc -O2 -o {stem} *.c -lm"),
        f"{stem}.go": compiled(f"go build -o {stem} *.go"),
        stem: {"command": ["./{file}"]},
        **{stem + suffix: {} for suffix in _OTHER_LANGUAGES.split()},
        f"{stem}.exe": {"command": ["./{file}"]},
    }


TRON_2010: dict[str, Any] = {
    "game": "tron",
    "module": "arena.bots.adapters.tron_2010",
    # The contest gave 3 s and then 1 s a move, and its strong bots use all of that and a little more.
    "limits": {"turn_ms": 1100, "bank_ms": 3000},
    "entry_files": _entry_files("MyTronBot"),
}
ANTS_2011: dict[str, Any] = {
    "game": "ants",
    "module": "arena.bots.adapters.ants_2011",
    "entry_files": _entry_files("MyBot"),
}
BERKELEY: dict[str, Any] = {
    "game": "pacman",
    "module": "arena.bots.adapters.berkeley",
    "limits": {"start_ms": 30_000},
    "loads": ["myTeam.py", "my_team.py"],
    "framework_file": "capture.py",
    "framework_data": ["layouts/*.lay"],
    "signature": r"(?m)^def (createTeam|create_team)\(",
}
BOMBERLAND: dict[str, Any] = {
    "game": "bomberman",
    "module": "arena.bots.adapters.bomberland",
    # An agent with an idle unit always uses up the contest's whole tick of 100 ms, so a turn must be longer.
    "limits": {"turn_ms": 150},
    "extras": {"websockets": "bomberland"},
    "metric_warnings": {
        "late": "was late in at least {count:,} of a match's {total:,} ticks, so its actions counted for later ones. "
        "Make it answer sooner, or lower `tick_rate_hz` and raise `turn_ms`."
    },
    # The starter's file is agent.py, but the contest fixed no name, so that may also be a helper of the others.
    "entry_files": {name: {"command": ["python", "{file}"]} for name in ("bot.py", "main.py", "agent.py")},
}
TBP: dict[str, Any] = {
    "game": "tetris",
    "module": "arena.bots.adapters.tbp",
    "options": {"preset": "guideline"},
}
