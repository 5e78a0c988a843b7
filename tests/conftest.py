import pytest


@pytest.fixture
def here(tmp_path, tmp_path_factory, monkeypatch):
    """An empty current folder, with a build cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return tmp_path
