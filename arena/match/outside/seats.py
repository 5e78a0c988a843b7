"""What an outside referee is given for each seat: a command that starts the bot, or a file to import."""

import json
import os
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from arena import system
from arena.match.outside.placeholders import bot_command
from arena.match.process import BOT_ENVIRONMENT
from arena.match.spec import Program, Seat

PARAMS_VARIABLE = "ARENA_PARAMS"
_STAND_IN = """\
import os, sys

os.environ[{variable!a}] = {params!a}
for _name, _module in list(sys.modules.items()):
    if str(getattr(_module, "__file__", "")).startswith({copies!a}):
        del sys.modules[_name]
_module = None
__file__ = {file!a}
sys.path.insert(0, os.path.dirname(__file__))
with open(__file__, "rb") as _file:
    exec(compile(_file.read(), __file__, "exec"))
"""
"""This runs a Python bot with its own params and modules, even if another bot was imported by the same process."""


def params_json(seat: Seat) -> str:
    return json.dumps(seat.params)


def commands(seats: Sequence[Seat], referee: Program, folder: Path) -> list[str]:
    """Write a script for each seat. Its path is one plain word, so it works however a referee splits or quotes it."""
    # The bot is the referee's child, but must get Arena's environment and not the referee's.
    restored = {name: os.environ.get(name) for name in referee.environment} | BOT_ENVIRONMENT
    scripts = []
    for number, seat in enumerate(seats, 1):
        program = seat.program or Program([], str(folder))
        environment = {**restored, **program.environment, PARAMS_VARIABLE: params_json(seat)}
        command = bot_command(program.command, seat.params)
        scripts.append(system.launchers.write(folder / f"bot{number}", command, program.folder, environment))
    return scripts


def paths(seats: Sequence[Seat], folder: Path) -> list[str]:
    """Each bot's main file, or else its folder. A Python file gets a stand-in if a shared process would mix bots up."""
    copies = tuple(copy for seat in seats if seat.program for copy in seat.program.copied)
    mains = [_main_file(seat.program) if seat.program else Path("absent") for seat in seats]
    # Python imports a name only once, so two versions of one bot would be the same module.
    names_clash = len({path.name for path in mains}) < len(mains)
    may_mix = names_clash or any(seat.params for seat in seats) or any(map(_has_several_modules, copies))
    found = []
    for number, (seat, path) in enumerate(zip(seats, mains, strict=True), 1):
        if not seat.program or (may_mix and path.suffix == ".py"):
            code = _STAND_IN.format(
                variable=PARAMS_VARIABLE, params=params_json(seat), copies=copies, file=str(path)
            )
            name = f"{path.stem}_{number}{path.suffix}" if names_clash else path.name
            (stand_in := folder / f"path{number}" / name).parent.mkdir()
            stand_in.write_text(code if seat.program else "")
            found.append(str(stand_in))
        else:
            found.append(str(path))
    return found


def _main_file(program: Program) -> Path:
    words = [program.command[0], *system.commands.program_names(program.command[0]), *program.command[1:]]
    own = (Path(program.folder, word) for word in words if not os.path.isabs(word))
    return next(filter(os.path.isfile, own), Path(program.folder))


@cache
def _has_several_modules(copy: str) -> bool:
    return any(islice(Path(copy).rglob("*.py"), 1, None))
