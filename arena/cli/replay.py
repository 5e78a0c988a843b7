"""The command `arena replay`."""

import sys
from pathlib import Path

import click

from arena.cli.options import game_files
from arena.cli.play import html_file, watch_flag


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("match_id", metavar="MATCH")
@watch_flag
@html_file
@click.option(
    "--inputs",
    metavar="SEAT",
    help="Print exactly the lines that a bot was sent. SEAT is a number from 0, or the bot's name.",
)
@click.option(
    "--turn", type=int, metavar="N", help="Show the position in which the bots chose this turn's moves."
)
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the position of --turn as JSON, for `arena play --from`, or an outside referee's replay file.",
)
@game_files
def replay(
    folder: Path,
    match_id: str,
    watch: bool,
    html: Path | None,
    inputs: str | None,
    turn: int | None,
    save: Path | None,
) -> None:
    """Show a match of a run again: how it ended and what the bots logged.

    MATCH is an id from matches.csv, or the start of one.
    """
    from arena.analysis.played import PlayedMatch
    from arena.errors import InputError
    from arena.match.position import position_json
    from arena.views.files.writing import check_writable, write_file
    from arena.views.html.replay import replay_page
    from arena.views.screen.showing import print_inputs, show_ending, watch_again
    from arena.views.text.match import show_turn

    if inputs is not None and (watch or turn is not None):
        raise InputError(
            f"{'--watch' if watch else '--turn'} and --inputs both write to stdout. Use one at a time."
        )
    match = PlayedMatch.load(folder, match_id)
    if save and turn is None:
        if not (output := match.replay.ending.referee):
            raise InputError("--save needs the turn to save, as in --turn 40.")
        if (replay_file := match.referee_replay()) is None:
            raise InputError(
                "the referee wrote no replay file for this match. Give it {replay} in its `command`."
            )
        check_writable(save, Path(output.replay_name).suffix or ".json")
        save.write_bytes(replay_file)
        return
    position = None if turn is None else match.position(turn)
    if save and position:
        check_writable(save, ".json")
        write_file(save, position_json(position))
    if html:
        check_writable(html, ".html")
        write_file(html, replay_page(match))
    if inputs is not None:
        print_inputs(match, inputs)
    elif position and not watch:
        show_turn(match, position.turn, save)
    else:
        if watch:
            watch_again(match, turn or match.replay.opening_turns + 1)
        show_ending(match)
    # If the reader of a pipe has gone, click ends quietly here. At exit, Python would complain.
    sys.stdout.flush()
