"""Files that another program holds open, as virus scanners do on Windows."""

import threading

import pytest

from arena.system import files


def test_a_move_outlasts_a_brief_reader(here):
    (draft := here / "draft").write_text("new")
    (target := here / "target").write_text("old")
    with target.open() as reader:
        threading.Timer(0.1, reader.close).start()
        files.move(draft, target)
    assert target.read_text() == "new"


@pytest.mark.windows
def test_an_open_file_is_noticed_whatever_its_letters(here):
    path = here / "résumé 表.csv"
    assert not files.is_held_open(path)
    with pytest.raises(FileNotFoundError):
        files.status_time(path)
    with path.open("w"):
        assert files.is_held_open(path)
    assert not files.is_held_open(path)
    assert files.status_time(path) == pytest.approx(path.stat().st_mtime, abs=5)
