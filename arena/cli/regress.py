"""The command `arena regress`."""

import os
from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared
from arena.cli.exits import EXIT_FAILED, EXIT_INCONCLUSIVE, EXIT_SKIP, show_error
from arena.errors import ArenaError, InputError

_EXITS = {"PASS": 0, "FAIL": EXIT_FAILED, "INCONCLUSIVE": EXIT_INCONCLUSIVE}


class _Regress(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bisecting = "--bisect" in args
        try:
            return super().parse_args(ctx, args)
        except (click.UsageError, InputError) as error:
            if not bisecting:
                raise
            show_error(error)  # Git would take exit code 2 for a bad commit.
            ctx.exit(EXIT_SKIP)


@click.command(cls=_Regress)
@click.argument("game")
@click.argument("new")
@click.option(
    "--against", metavar="OLD", multiple=True, help="An old version; repeat for more.  [default: NEW@HEAD]"
)
@click.option(
    "--mode",
    type=click.Choice(["non-regression", "improvement"], case_sensitive=False),
    default="non-regression",
    show_default=True,
    help="Pass if NEW is no weaker, or only if it is stronger.",
)
@click.option(
    "--width",
    type=click.Choice(["quick", "default", "fine"], case_sensitive=False),
    default="default",
    help="The difference to detect: 50, 30 or 10 Elo. It takes about 240, 660 or 5,900 games at a bound.",
)
@click.option(
    "--elo0", type=float, metavar="ELO", help="A lead that should fail.  [default: by mode and width]"
)
@click.option(
    "--elo1", type=float, metavar="ELO", help="A lead that should pass.  [default: by mode and width]"
)
@click.option(
    "--alpha", type=float, default=0.05, metavar="P", show_default=True, help="The risk of a false PASS."
)
@click.option(
    "--beta", type=float, default=0.05, metavar="P", show_default=True, help="The risk of a false FAIL."
)
@click.option("--fail-on-new-fault", is_flag=True, help="FAIL if NEW has a fault that the old version lacks.")
@click.option(
    "--opponent",
    metavar="BOT",
    multiple=True,
    help="Both versions play BOT instead of each other; repeat for a pool.",
)
@click.option(
    "--max-pairs",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Give up after N pairs.  [default: 1,000, 2,500 or 22,500, by width; twice that with --opponent]",
)
@click.option("--max-time", metavar="TIME", help="Give up after this long: seconds, or like 10m or 1h30m.")
@click.option("--seed", type=int, help="[default: from the two versions' hashes]")
@shared.comparison_flags("regress")
@click.option("--junit", "junit_file", type=shared.OUTPUT_FILE, help="Write the result as JUnit XML.")
@click.option("--markdown", "markdown_file", type=shared.OUTPUT_FILE, help="Write a summary as Markdown.")
@click.option("--bisect", is_flag=True, help="For `git bisect run`: exit 125 if there is no verdict.")
def regress(
    json_file: Path | None,
    junit_file: Path | None,
    markdown_file: Path | None,
    bisect: bool,
    **arguments: Any,
) -> None:
    """Test whether the bot NEW has become weaker than its old versions.

    It plays pairs of matches with the seats swapped until a sequential test decides: PASS (exit 0),
    FAIL (1) or, at a limit or if nothing could be compared, INCONCLUSIVE (3). A bot is NAME, PATH or
    PATH@REV, and may end in :KEY=VALUE,... to set params. The same command resumes a stopped test.

    An equal bot passes 19 times in 20, and one that is 30 Elo weaker fails as often. A change halfway
    between the bounds passes half the time. With --mode improvement the bounds are 0 and +30, and
    FAIL means that no gain was shown.
    """
    from arena.api.regress import regress as run_test
    from arena.views.files.verdict import as_json, as_junit, as_markdown
    from arena.views.files.writing import check_writable, forget_output, write_file
    from arena.views.text.verdict import show_verdict

    forms = (
        (json_file, ".json", as_json),
        (junit_file, ".xml", as_junit),
        (markdown_file, ".md", as_markdown),
    )
    files = [(path, suffix, render) for path, suffix, render in forms if path]
    # GitHub gives each step one file, to which all its commands add.
    step_summary = Path(os.environ.get("GITHUB_STEP_SUMMARY", ""))
    try:
        if bisect and not arguments["against"]:
            raise InputError("--bisect needs a fixed old version, as in --against mine.py@v1.0.")
        for path, suffix, _ in files:
            if path != step_summary:
                check_writable(path, suffix)
                forget_output(path)  # An earlier PASS must not outlast an error.
        result = run_test(**arguments)
        show_verdict(result)
        for path, _, render in files:
            write_file(path, render(result), append=path == step_summary)
    except ArenaError as error:
        if not bisect:
            raise
        show_error(error)
        raise SystemExit(EXIT_SKIP) from None
    unstarted = any(not (each.new.started and each.old.started) for each in result.baselines)
    if bisect and (unstarted or result.verdict == "INCONCLUSIVE"):
        raise SystemExit(EXIT_SKIP)
    raise SystemExit(_EXITS[result.verdict])
