"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import signal
import sys
from typing import Any

import click

from arena.cli import catalog, play, run, tables
from arena.errors import ArenaError, InputError

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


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
            from arena.report.text import printable

            click.echo(printable(f"Error: {error}"), err=True)
            ctx.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILED)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[run.run, tables.leaderboard, tables.rate, play.play, catalog.list_command],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bot-arena")
def main() -> None:
    """Local tournaments and ratings for game-playing bots.

    Exit codes: 0 done, 1 failed, 2 bad input, 130 interrupted.
    """
