"""The commands on a real Windows console, whose code page is not UTF-8."""

import subprocess
import sys

import console
import pytest
from harness import ARENA, CORRIDORS, processes_under, wait_until, write, write_bot

pytestmark = pytest.mark.windows


@pytest.fixture
def play(tmp_path):
    """The shell stays after the command, so that its last words and its exit code can be read."""
    write(tmp_path / "map.txt", CORRIDORS)
    write_bot(tmp_path / "Ждан.py", turn="reply['debug'] = {'note': f'thought {turn}'}")
    shell = (
        "import signal, subprocess, sys; signal.signal(signal.SIGINT, lambda *_: None); "
        "print('code', subprocess.call(sys.argv[1:])); input()"
    )
    started = []

    def start(*arguments):
        command = [sys.executable, "-c", shell, *ARENA, "play", "tron", "--map", "map.txt", *arguments]
        started.append(subprocess.Popen(command, cwd=tmp_path, **console.OWN_CONSOLE))

        def press(keys, then):
            console.press(started[0].pid, keys)
            return wait_until(lambda: then in (shown := console.screen(started[0].pid)) and shown, 40)

        return started[0].pid, press

    yield start
    started[0].kill()
    wait_until(lambda: not processes_under(tmp_path), 20)


def test_a_person_wins_and_is_kept_from_a_wall(play):
    _, press = play("human", "Ждан.py")
    press("", "your move")
    press("↑", "That way is blocked")
    assert "human won after 8 turns. Ждан hit a wall" in press("→→→→dddd", "code 0")


def test_a_match_is_watched_while_it_is_played_and_broken_off(play, tmp_path):
    write_bot(tmp_path / "stuck.py", turn="if turn == 4: time.sleep(600)")
    pid, press = play("Ждан.py", "stuck.py", "--watch", "--turn-ms", "600000")
    press("", "thought 3")
    press("←", "paused")
    press("⇱→+", "×2")
    console.interrupt(pid)
    press("", "code 130")
