"""The command `arena tune`."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared
from arena.errors import InputError


def _ranges(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    ranges: dict[str, str] = {}
    for text in texts:
        name, _, within = text.partition("=")
        if name.strip() in ranges:
            raise InputError(f"--param {name:.60} is given twice. Keep one.")
        ranges[name.strip()] = within
    return ranges


@click.command()
@shared.game
@click.argument("bot")
@click.option(
    "--param",
    "params",
    metavar="NAME=LOW:HIGH",
    multiple=True,
    callback=_ranges,
    help="A param and its range; repeat for more. 0:5 is whole numbers, 0.0:5.0 is any, and :log may follow.",
)
@click.option(
    "--games",
    type=click.IntRange(1, 10**9),
    metavar="N",
    default=4000,
    show_default=True,
    help="The budget, with the final test.",
)
@click.option(
    "--against", metavar="BOT", multiple=True, help="Play BOT instead of itself; repeat for a pool."
)
@click.option("--write", is_flag=True, help="If a gain is shown, put the params into the bot's bot.yaml.")
@click.option(
    "--batch",
    type=click.IntRange(1, 10_000),
    metavar="N",
    default=16,
    show_default=True,
    help="Pairs in play at a time. Raise it to use more than twice as many cores.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@shared.comparison_flags("tune")
def tune(json_file: Path | None, **arguments: Any) -> None:
    """Find the best params for BOT, and test them against its present ones.

    Candidates around the present values play each other, and the values move towards the winners. The last
    fifth of the games measures the gain on fresh seeds. The same command resumes a stopped tuning, and a
    larger --games extends it.
    """
    from arena.api.tune import tune as run_tuning
    from arena.entrants.finding import with_params
    from arena.views.files.verdict import as_json
    from arena.views.files.writing import check_writable, forget_output, write_file
    from arena.views.text.tuning import show_tuning

    if json_file:
        check_writable(json_file, ".json")
        forget_output(json_file)
    result = run_tuning(**arguments)
    show_tuning(result, *with_params(result.bot, result.params, Path.cwd()))
    if json_file:
        write_file(json_file, as_json(result))
