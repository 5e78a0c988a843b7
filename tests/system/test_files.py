"""Files that another program holds open, as virus scanners do on Windows."""

import threading

from arena.system import files


def test_a_move_outlasts_a_brief_reader(here):
    (draft := here / "draft").write_text("new")
    (target := here / "target").write_text("old")
    with target.open() as reader:
        threading.Timer(0.1, reader.close).start()
        files.move(draft, target)
    assert target.read_text() == "new"
