"""The commands on a real pseudo-terminal."""

import os
import re
import select
import signal
import subprocess

import psutil
import pytest
from harness import ARENA, CORRIDORS, processes_under, wait_until, write, write_bot

from arena import play as play_match

termios = pytest.importorskip("termios")

RIGHT, LEFT, UP, HOME = "\x1b[C", "\x1b[D", "\x1b[A", "\x1b[H"


class Terminal:
    def __init__(self, folder, *arguments):
        self.folder, self.output = folder, b""
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            [*ARENA, *arguments],
            cwd=folder,
            env={**os.environ, "TERM": "xterm", "TMPDIR": str(folder), "PYTHONUTF8": "1"},
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            process_group=0,  # in a session of its own, a process cannot be suspended
        )

    def text(self):
        while select.select([self.master], [], [], 0)[0]:
            self.output += os.read(self.master, 1 << 16)
        return self.output.decode(errors="replace")

    def screen(self):
        drawn = re.sub(r"\x1b\[[\d;]*m", "", self.text().rpartition("\x1b[2J")[2])
        return "\n".join(dict(re.findall(r"\x1b\[(\d+);1H\x1b\[2K([^\x1b]*)", drawn)).values())

    def press(self, keys, then):
        os.write(self.master, keys.encode())
        wait_until(lambda: then in self.screen(), 30)

    def is_usable(self):
        text = self.text()
        restored = all(text.rfind(a) > text.rfind(b) for a, b in (("?1049l", "?1049h"), ("?25h", "?25l")))
        return restored and termios.tcgetattr(self.slave) == self.modes

    def finish(self, keys="", code=0):
        os.write(self.master, keys.encode())
        wait_until(lambda: self.text() and self.process.poll() is not None)
        assert self.process.returncode == code, self.text()
        assert self.is_usable()
        assert not processes_under(self.folder)
        return self.text().rpartition("\x1b[?1049l")[2]


@pytest.fixture
def play(tmp_path):
    write(tmp_path / "map.txt", CORRIDORS)
    write_bot(tmp_path / "bot.py", turn="reply['debug'] = {'note': f'thought {turn}\\x1b[2J'}")
    opened = []

    def start(*arguments, on=("--map", "map.txt")):
        opened.append(Terminal(tmp_path, "play", "tron", *on, *arguments))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.master)
        os.close(terminal.slave)


def test_a_person_wins_and_is_kept_from_a_wall(play, tmp_path):
    terminal = play("human", "bot.py", "--html", "match.html")
    terminal.press("", "your move")
    terminal.press(UP, "That way is blocked")
    assert "arrows, wasd" in terminal.screen()
    ending = terminal.finish(RIGHT * 4 + "dddd")
    assert "human won after 8 turns. bot hit a wall" in ending
    assert re.search(r"0 +human +1 +8 +ok", ending)
    assert (tmp_path / "match.html").exists()


def test_a_person_plays_on_from_a_position(play, tmp_path):
    play_match("tron", ["random"], map=CORRIDORS).position(6).save(tmp_path / "six.json")
    terminal = play("human", "bot.py", on=("--from", "six.json"))
    terminal.press("", "your move")
    assert "human won after 8 turns" in terminal.finish(RIGHT * 3)


def test_two_people_suspend_and_quit(play):
    terminal = play("human", "human")
    terminal.press("", "seat 0 to move")
    terminal.process.send_signal(signal.SIGTSTP)
    wait_until(lambda: psutil.Process(terminal.process.pid).status() == psutil.STATUS_STOPPED)
    assert terminal.is_usable()
    terminal.process.send_signal(signal.SIGCONT)
    wait_until(lambda: not terminal.is_usable())
    terminal.press("d", "seat 1 to move")
    assert "stopped after 1 turn" in terminal.finish("dq")


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "error"])
def test_a_match_is_watched_while_it_is_played_and_broken_off(play, tmp_path, ending):
    write_bot(tmp_path / "stuck.py", turn="if turn == 4: time.sleep(600)")
    terminal = play("bot.py", "stuck.py", "--watch", "--turn-ms", "600000")
    terminal.press("", "thought 3?[2J")
    terminal.press(LEFT, "turn 2  paused")
    terminal.press(HOME + RIGHT + "+", "turn 1  ×2  paused")
    if ending == "error":
        (keeper,) = psutil.Process(terminal.process.pid).children()
        keeper.children()[0].kill()
        assert "worker died" in terminal.finish(code=1)
    else:
        termios.tcsetwinsize(terminal.slave, (9, 24))
        terminal.process.send_signal(signal.SIGWINCH)
        terminal.press("", "scroll")
        terminal.process.send_signal(getattr(signal, ending))
        terminal.finish(code=130)


def test_a_watched_match_ends_with_its_sentences(play):
    terminal = play("bot.py", "random", "--watch")
    terminal.press("", "bot won after 8")
    assert "random hit a wall, a trail or another cycle." in terminal.finish("q")
