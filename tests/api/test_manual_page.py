"""The manual's page on the inside of a match is run as it is written."""

import re
import runpy
import shlex
import subprocess
import sys

from harness import ROOT, arena

PAGE = (ROOT / "docs" / "inside-a-match.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def test_a_lost_match_becomes_a_position_a_win_a_table_and_a_test(here, monkeypatch):
    for code in blocks("python"):
        named = re.match(r"# (\w+\.py)\n", code)
        with open(named[1] if named else "session.py", "a") as file:
            file.write(code)
    monkeypatch.syspath_prepend(here)
    try:
        session = runpy.run_path("session.py")
    finally:
        for module in ("mine", "fixed"):
            sys.modules.pop(module, None)
    moves = session["moves"]
    assert list(moves) == ["turn", "seat", "bot", "action", "ms", "metric_room", "observation"]
    assert moves.query("bot == 'Fixed'").turn.min() == session["turn"]

    tests = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "test_positions.py"]
    assert "1 passed" in subprocess.run(tests, capture_output=True, text=True).stdout

    for line in "".join(blocks("sh")).splitlines():
        words = shlex.split(line.replace("MATCH", session["lost"].match.iloc[0]).split(">")[0], comments=True)
        assert arena(*words[1:]).stdout
