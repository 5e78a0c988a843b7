"""`arena play` and `arena replay` show one match in these ways."""

import sys
from collections import deque

from arena.analysis.played import PlayedMatch
from arena.errors import InputError
from arena.match.inputs import resend_inputs
from arena.system import terminal
from arena.views.escaping import printable
from arena.views.progress import say
from arena.views.screen.human import HumanPlay
from arena.views.screen.live import LiveMatch, LiveTimeline
from arena.views.screen.screen import Screen
from arena.views.screen.timeline import StoredTimeline
from arena.views.screen.watching import Viewer, print_scenes
from arena.views.text.match import show_match


def show_live(live: LiveMatch, *, watch: bool) -> tuple[PlayedMatch, bool]:
    """Follow a match to its end. Also say whether its logs have already been printed."""
    people, clock = live.spec.people, live.spec.clock
    shown = watch or bool(people)
    on_screen = shown and terminal.has_screen()
    timeline = LiveTimeline(live, on_screen=on_screen, shown=shown)
    if watch and not people:
        timeline.await_opening()
    if on_screen:
        with Screen() as screen:
            if people:
                HumanPlay(timeline, screen).play()
            else:
                Viewer(timeline, screen, timeline.opening_turns).watch()
    elif watch:
        print_scenes(timeline, timeline.opening_turns)
    if on_screen and not (clock or timeline.record):
        say("Stopping once the bots have answered. Ctrl-C ends them now.")
    return PlayedMatch.from_record(timeline.finish(stop=on_screen)), not (clock or timeline.relay.held)


def watch_again(match: PlayedMatch, turn: int) -> None:
    timeline = StoredTimeline(match)
    first = timeline.reach(turn - 1)
    if terminal.has_screen():
        with Screen() as screen:
            Viewer(timeline, screen, first).watch()
    else:
        print_scenes(timeline, first)


def show_ending(match: PlayedMatch, *, logs: bool = True) -> None:
    replay = match.replay
    for index, log in enumerate(replay.ending.logs):
        if logs and log.strip():
            say(f"--- log of {match.seats[index].bot} (seat {index}) ---\n{log.rstrip()}\n")
    if output := replay.ending.referee:
        say(f"--- log of the referee ---\n{output.log.rstrip()}\n")
        if output.replay and match.id:
            say("The referee wrote a replay file. To get it, add --save FILE.")
    elif replay.obstacle:
        say(replay.obstacle)
    else:
        (final,) = deque(replay.positions(), maxlen=1)
        print(printable(final.draw()).rstrip("\n") + "\n")
    show_match(match, f"{replay.start.game}, seed {replay.start.seed}")


def print_inputs(match: PlayedMatch, seat_or_bot: str) -> None:
    seat = _find_seat(match, seat_or_bot)
    sizes: list[int] = []
    resend_inputs(match.replay, match.faults, seat, lambda line: sizes.append(sys.stdout.buffer.write(line)))
    if not sizes:
        say(f"{match.seats[seat].bot} (seat {seat}) was sent nothing: it was not started for this match.")


def _find_seat(match: PlayedMatch, text: str) -> int:
    names = [seat.bot for seat in match.seats]
    numbers = [str(seat) for seat in range(len(names))]
    if text in numbers:
        return int(text)
    seats = [number for number, name in zip(numbers, names, strict=True) if name == text]
    if len(seats) > 1:
        raise InputError(f"{text} has seats {' and '.join(seats)} in this match. Give one of the numbers.")
    if not seats:
        seating = ", ".join(f"{seat} ({name})" for seat, name in enumerate(names))
        raise InputError(f"this match has no seat or bot {text!r}. Its seats are {seating}.")
    return int(seats[0])
