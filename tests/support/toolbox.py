"""Programs that some tests need. They are skipped without them, but never in CI, which installs them all."""

import os
import shutil

import pytest


def need(*names):
    """The path of the first of these programs that is installed."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return lacking(f"{names[0]} is not installed")


def lacking(reason):
    (pytest.fail if os.environ.get("ARENA_SKIP_NOTHING") else pytest.skip)(reason)
