"""Runs a bot's build command. Its process tree is contained and ended in the same way as a bot's."""

from contextlib import closing

from msgspec import Struct

from arena.match import machine
from arena.match.batch import run_to_end
from arena.match.output import BotOutput
from arena.match.process import BotError, launch
from arena.match.spec import Program

BUILD_SECONDS = 900
_SHOWN_LINES = 20


class BuildSpec(Struct, frozen=True, tag=True):
    id: str
    program: Program
    seconds: float = BUILD_SECONDS


class BuildRecord(Struct, frozen=True, tag=True):
    id: str
    failure: str | None


def run_build(spec: BuildSpec) -> BuildRecord:
    try:
        process = launch(spec.program, interactive=False)
    except BotError as error:
        return BuildRecord(spec.id, str(error))
    output = BotOutput()
    with closing(process):
        cause = run_to_end(process, spec.seconds, lambda merged, _: output.log(merged))
    if not cause:
        return BuildRecord(spec.id, None)
    log = spec.program.as_authored(output.log_text())
    machine.rule_out_shortage(log, spec.program.folder)
    return BuildRecord(spec.id, "\n".join([cause, *log.splitlines()[-_SHOWN_LINES:]]))
