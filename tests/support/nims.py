"""The example game, with the edits that a test asks for."""

from pathlib import Path

from harness import ROOT, write

EXAMPLE = ROOT / "examples/nim"
NIM = (EXAMPLE / "nim.py").read_text()
BOTS = [str(EXAMPLE / "counter.py"), str(EXAMPLE / "careless.py")]

START = "Dice(self.seed).between(20, 99)"
TAKE = "self.stones -= take"
VIEW = '{"stones": self.stones}'


def method(signature, *body):
    """An edit that adds a method."""
    lines = "".join(f"        {line}\n" for line in body)
    return {"    def result(": f"    def {signature}:\n{lines}\n    def result("}


def member(line):
    return {"    def __init__(": f"    {line}\n\n    def __init__("}


SOLO = {
    **member("seat_counts = range(1, 2)"),
    "self.turn % 2": "0",
    "Result(ranks_by(self.scores), self.scores)": "Result([1], [-self.turn])",
}
"""One seat takes all the stones, in as few turns as it can."""


def edited(*edits, text=NIM):
    for old, new in (pair for edit in edits for pair in edit.items()):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def write_nim(*edits, text=NIM):
    """Write nim.py into the current folder. The modules that edits use are imported at its end."""
    return write(Path("nim.py"), edited(*edits, text=text) + "import os, random, time, uuid\n")


def line_of(words):
    """The place of the first line of nim.py with these words, as a message gives it."""
    text = Path("nim.py").read_text()
    return f"nim.py, line {text[: text.index(words)].count(chr(10)) + 1}"
