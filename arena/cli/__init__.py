"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from arena import system
from arena.cli import (
    catalog,
    check,
    check_game,
    diff,
    feedback,
    new,
    play,
    regress,
    replay,
    run,
    tables,
    tune,
    turns,
    view,
)
from arena.cli.exits import (
    EXIT_BAD_INPUT,
    EXIT_FAILED,
    EXIT_INTERRUPTED,
    explain,
    give_up_output,
    settle_stderr,
    show_error,
)
from arena.errors import ArenaError, InputError
from arena.system.stop_requests import StopRequests

# Searching for garbage that is not there, during a command and at its end, would take a quarter of a short run.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        # On Windows, Click would expand wildcards and variables even between quotes.
        return super().main(*arguments, windows_expand_args=False, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        settle_stderr()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        stop = StopRequests()
        try:
            stop.listen()
            try:
                return super().invoke(ctx)
            finally:
                stop.close()
                settle_stderr()
                if sys.stdout:
                    sys.stdout.flush()  # At this point a failure can still be explained.
        except ArenaError as error:
            show_error(error)
            ctx.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILED)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except Exception as error:
            # A request to stop can cause other errors, in an import or in writing to a closed terminal.
            if stop.heard:
                give_up_output()
                ctx.exit(EXIT_INTERRUPTED)
            if not isinstance(error, OSError):
                raise
            if not system.pipes.is_broken(error):  # A reader such as `head` may stop when it likes.
                show_error(explain(error))
            give_up_output()
            ctx.exit(EXIT_FAILED)


@click.group(
    cls=_Commands,
    commands=[
        run.run,
        regress.regress,
        tune.tune,
        tables.leaderboard,
        tables.rate,
        play.play,
        replay.replay,
        turns.turns,
        view.view,
        feedback.feedback,
        diff.diff,
        check.check,
        check_game.check_game,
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
