"""Runs a bot's build command. Its process tree is contained and ended in the same way as a bot's."""

from contextlib import closing

from msgspec import Struct

from arena.match import machine
from arena.match.output import BotOutput
from arena.match.process import GRACE, BotError, launch
from arena.match.spec import Program
from arena.system import processes
from arena.system.suspension import running_time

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
    output, deadline = BotOutput(), running_time() + spec.seconds
    with closing(process):
        # A build may leave a daemon that holds the pipe open, so we wait for its exit and not for the pipe's end.
        while running_time() < deadline:
            exited = process.exit_code() is not None
            if process.wait_for_pipes(0 if exited else 0.02):
                output.log(process.read()[0])
                if exited:  # A daemon may go on writing for ever.
                    deadline = min(deadline, running_time() + GRACE)
            elif exited:
                break
        if (code := process.exit_code()) is None:
            process.kill()
            cause = f"did not finish within {spec.seconds:.0f} s"
        elif code:
            cause = processes.describe_exit(code)
        else:
            return BuildRecord(spec.id, None)
    log = spec.program.as_authored(output.log_text())
    machine.rule_out_shortage(log, spec.program.folder)
    return BuildRecord(spec.id, "\n".join([cause, *log.splitlines()[-_SHOWN_LINES:]]))
