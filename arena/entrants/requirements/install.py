"""Makes a virtual environment, and installs wheels for it. No code of theirs may run, since this is not sandboxed.

The bot's interpreter runs this file, so it keeps to Python 3.8. Its arguments are the new environment, the folder
for its packages, the folder that holds Arena's pip, and the specifiers.
"""

from __future__ import annotations

import os
import runpy
import sys
import venv
from pathlib import Path
from typing import Any

_VERSION_CONTROL = ("git", "hg", "svn", "bzr")


def _refuse_builds(event: str, arguments: tuple[Any, ...]) -> None:
    """A wheel may require a URL, which pip would check out and build in spite of --only-binary."""
    if event == "subprocess.Popen":
        program, line, folder, _ = arguments
        # A build runs in its source's folder. Windows gives no program, but a whole command line.
        if folder is not None or Path(program or line.partition(" ")[0]).stem in _VERSION_CONTROL:
            print(
                "ERROR: One of them requires source code at a URL, which would have to be built.", flush=True
            )
            os._exit(1)  # pip would catch any exception.


def main(environment: str, packages: str, pip_folder: str, *specifiers: str) -> None:
    venv.main(["--without-pip", environment])  # Unlike `create`, this knows whether the system has links.
    inherited = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    own = next(Path(environment).glob("**/site-packages"))
    # The environment is moved once it is complete, so its own packages are found by a relative path.
    lines = [f"import os, site, sys; site.addsitedir(os.path.join(sys.prefix, {packages!a}))"]
    lines += [f"import site; site.addsitedir({folder!a})" for folder in inherited]
    (own / "arena.pth").write_text("\n".join(lines) + "\n")

    sys.path.append(pip_folder)  # An interpreter's own pip comes first, since Arena's may be too new for it.
    sys.addaudithook(_refuse_builds)
    # With --target, what is installed is never on the path of the pip that installs it.
    options = ["--only-binary=:all:", "--target", str(Path(environment, packages)), "--no-user", "--no-input"]
    # Build isolation would start a second pip, which has no hook.
    options += ["--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    sys.argv[1:] = ["install", *options, "--", *specifiers]
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
