"""Runs a bot's build command, contained like the bot itself."""

import os
import select
import subprocess

from msgspec import Struct

from arena.match import machine
from arena.match.output import BotOutput
from arena.match.process import GRACE, BotError, launch
from arena.match.spec import Program
from arena.system import proctree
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
        child = launch(spec.program, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    except BotError as error:
        return BuildRecord(spec.id, str(error))
    output, deadline = BotOutput(), running_time() + spec.seconds
    with child:
        assert child.stdout
        pipes = [child.stdout.fileno()]
        # A build may leave a daemon that holds the pipe open, so the exit decides, not the pipe's end.
        while running_time() < deadline:
            exited = child.poll() is not None
            if select.select(pipes, [], [], 0 if exited else 0.02)[0]:
                data = os.read(pipes[0], 1 << 16)
                output.log(data)
                pipes = pipes if data else []
                if exited:  # what is left is in the pipe, unless a daemon goes on writing
                    deadline = min(deadline, running_time() + GRACE)
            elif exited:
                break
        if child.poll() is None:
            proctree.kill_tree(child.pid)
            cause = f"did not finish within {spec.seconds:.0f} s"
        elif child.returncode:
            cause = proctree.describe_exit(child.returncode)
        else:
            return BuildRecord(spec.id, None)
    log = spec.program.as_authored(output.log_text())
    machine.rule_out_shortage(log, spec.program.folder)
    return BuildRecord(spec.id, "\n".join([cause, *log.splitlines()[-_SHOWN_LINES:]]))
