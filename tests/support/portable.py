"""What tests spell in one way on Windows, and in another elsewhere."""

import sysconfig
from pathlib import Path

from harness import WINDOWS, write

SCRIPT = ".bat" if WINDOWS else ".sh"
VENV_PYTHON = r"Scripts\python.exe" if WINDOWS else "bin/python"


def write_script(stem, sh, bat):
    """Write a program for the system's shell, whose name ends in `SCRIPT`."""
    text = f"@echo off\n{bat}\n".replace("\n", "\r\n") if WINDOWS else f"#!/bin/sh\n{sh}\n"
    (path := write(Path(f"{stem}{SCRIPT}"), text)).chmod(0o755)
    return path


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
