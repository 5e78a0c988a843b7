import pytest
from harness import write

from arena.entrants.cache import cache_folder


def test_the_cache_is_where_the_user_says(here, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here))
    assert cache_folder("builds") == here / "arena/builds"


@pytest.mark.posix
def test_a_home_that_cannot_be_written_gives_a_temporary_folder(here, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", str(write(here / "a file", "")))
    monkeypatch.setattr("tempfile.tempdir", str(here))
    assert cache_folder("builds").parent == here
    assert cache_folder("builds").is_dir()
