"""`arena play` with its output in a pipe."""

import re
import subprocess

import pytest
from harness import ARENA, CORRIDORS, arena, write, write_bot

from arena import run
from arena.errors import InputError
from arena.views.screen.human import check_playable


def test_without_a_clock_a_bot_is_awaited_and_its_log_comes_at_once(tmp_path):
    gate = tmp_path / "gate"
    wait = f"""
        print("told", message["turn_ms"], message["bank_ms"], file=sys.stderr)
        while not os.path.exists({str(gate)!r}):
            time.sleep(0.01)
        time.sleep(0.02)
    """
    bot, board = write_bot(tmp_path / "bot.py", turn=wait), write(tmp_path / "map.txt", CORRIDORS)
    command = [
        "play",
        "tron",
        bot,
        "random",
        "--map",
        board,
        "--no-clock",
        "--watch",
        "--turn-ms=1",
        "--bank-ms=5",
    ]
    with subprocess.Popen(
        [*ARENA, *command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            first = process.stderr.readline()
        finally:
            gate.touch()
        assert [first, *process.stderr] == ["[bot] told 1 5\n"] * 8
        shown = process.stdout.read()
    assert re.findall(r"^turn (\d)", shown, re.MULTILINE) == list("012345678")
    assert "\x1b" not in shown
    assert "won after 8 turns. " in shown


def test_where_a_person_cannot_play():
    assert "needs a terminal" in arena("play", "tron", "human", "random", expect=2).stderr
    with pytest.raises(InputError, match="no keyboard controls"):
        check_playable("ants")
    assert (
        "person at the keyboard" in arena("regress", "tron", "human", "--against", "random", expect=2).stderr
    )
    with pytest.raises(InputError, match="person at the keyboard"):
        run({"game": "tron", "bots": ["human", "random"]})
