"""Finds the recorded games that the engines must reproduce.

A test in `test_<game>.py` that takes the fixture `trace` runs once for each of that game's traces, and gets
its lines as parsed JSON. `ARENA_TRACES=DIR` reads `DIR/<game>/*.jsonl.gz` in place of the committed ones.

This folder needs only Arena and pytest, and works wherever it is copied: share code through fixtures.
"""

import gzip
import json
import os
from pathlib import Path

import pytest

SUFFIX = ".jsonl.gz"
COMMITTED = Path(__file__).parent / "traces"


def pytest_generate_tests(metafunc):
    if "trace" not in metafunc.fixturenames:
        return
    game = metafunc.definition.path.stem.removeprefix("test_")
    elsewhere = os.environ.get("ARENA_TRACES")
    root = metafunc.config.invocation_params.dir / Path(elsewhere).expanduser() if elsewhere else COMMITTED
    if paths := sorted((root / game).glob(f"*{SUFFIX}")):
        cases = [pytest.param(path, id=path.name.removesuffix(SUFFIX)) for path in paths]
    elif elsewhere and any(root.glob(f"*/*{SUFFIX}")):
        cases = [pytest.param(None, id="none", marks=pytest.mark.skip(reason=f"no {game} traces in {root}"))]
    else:
        pytest.fail(f"{root} holds no traces. Expected files such as {root / game}/NAME{SUFFIX}.", False)
    metafunc.parametrize("trace", cases, indirect=True)


@pytest.fixture
def trace(request):
    with gzip.open(request.param, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]
