"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import signal
import sys
from typing import Any

import click

from arena.cli import catalog, check, diff, new, play, regress, replay, run, tables, view
from arena.cli.exits import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_INTERRUPTED, show_error
from arena.errors import ArenaError, InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is signal.SIG_DFL:  # nohup's choice stands
                signal.signal(number, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            show_error(error)
            ctx.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILED)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        run.run,
        regress.regress,
        tables.leaderboard,
        tables.rate,
        play.play,
        replay.replay,
        view.view,
        diff.diff,
        check.check,
        new.new,
        catalog.list_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bot-arena")
def main() -> None:
    """Local tournaments and ratings for game-playing bots.

    Exit codes: 0 done or passed, 1 failed, 2 bad input, 3 inconclusive, 130 interrupted.
    """
