"""Makes the command line that starts a bot, or its build, in a sandbox."""

import os
import re
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from arena import system
from arena.entrants.cache import cache_folder
from arena.entrants.launching import installed_program
from arena.entrants.sandbox import failures, installs
from arena.entrants.sandbox.installs import Python
from arena.entrants.sandbox.mounts import read_only_view
from arena.errors import InputError
from arena.match.process import BOT_ENVIRONMENT
from arena.match.spec import Program

OWN_FOLDER = Path("/arena-bot")
"""Where a bot finds its files, in its build and in its matches alike."""
_ORIGINALS = "/arena-files"
"""A bot's files, read-only. `init.py` fills its writable folder from them, since bubblewrap 0.8 has no overlays."""

SCRATCH_MB = 256
"""The size of /tmp, and that of the bot's own folder."""
SHARED_MEMORY_MB = 64

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"),
    *("--cap-drop", "ALL", "--clearenv", "--new-session", "--die-with-parent"),
    # bubblewrap's own first process would show the user's environment in /proc.
    *("--as-pid-1", "--json-status-fd", "5"),
    *("--proc", "/proc", "--dev", "/dev"),
    *("--size", str(SHARED_MEMORY_MB << 20), "--tmpfs", "/dev/shm"),
    *("--size", str(SCRATCH_MB << 20), "--tmpfs", "/tmp"),
)
_MAKE_READ_ONLY = ("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/")
_ENVIRONMENT = {
    "HOME": "/tmp",
    "TMPDIR": "/tmp",
    "USER": "bot",
    "LANG": "C.UTF-8",
    **BOT_ENVIRONMENT,
}
_PASSED_ON = re.compile(r"PYTHONPATH|LD_LIBRARY_PATH|JAVA_HOME|\w+_NUM_THREADS")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_FIX = """\
AppArmor blocks it, as it does by default from Ubuntu 24.04 on. Allow bubblewrap alone with:
  echo 'abi <abi/4.0>, profile bwrap {} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap"""

_MASKED_PROC_FIX = """\
Parts of /proc are masked, as containers do by default, and Linux then gives a sandbox no /proc of its own.
Start the container with `--security-opt systempaths=unconfined` (Docker), `--security-opt unmask=ALL` (Podman) or \
`procMount: Unmasked` (Kubernetes), or run Arena outside it."""


class Sandbox:
    def __init__(self, folder: Path, private: Iterable[Path]) -> None:
        """Raises `InputError`, with the fix, if the sandbox cannot work on this machine.

        It keeps a few files in `folder`. The `private` paths stay hidden, even inside a folder that is shown.
        """
        self._bubblewrap = _find_bubblewrap()
        self._folder = folder
        always = [folder.parent, Path(os.path.expanduser("~")), cache_folder("builds").parent]
        self._private = {Path(os.path.realpath(path)) for path in (*always, *private)}
        own = Python(sys.executable, sys.prefix, sys.base_prefix)
        self._installed = [
            *installs.system_paths(),
            *installs.python_paths(own, self._private),
            *installs.arena_paths(),
        ]
        self._pythons = {sys.executable: own}
        self._etc = _write_etc(folder)
        self._check_that_it_works()

    def python(self, interpreter: str) -> Python:
        if interpreter not in self._pythons:
            self._pythons[interpreter] = installs.describe_python(interpreter)
        return self._pythons[interpreter]

    def wrap(
        self,
        program: Program,
        root: Path,
        *,
        python: str | None = None,
        tools: Iterable[str] = (),
        shown: Iterable[Path] = (),
        keep_writes: bool = False,
    ) -> Program:
        """Put a program in the sandbox. It sees `root` as `OWN_FOLDER`, the installed software, and `shown`.

        It also sees `python` and the toolchains that `tools` name, wherever they are installed. What it writes
        into its folder is thrown away when it ends, unless `keep_writes` is set.
        """
        paths = [*self._installed, *installs.toolchain_paths(tools, self._private), *shown]
        if python:
            paths += installs.python_paths(self.python(python), self._private)
        environment = {key: value for key, value in os.environ.items() if _PASSED_ON.fullmatch(key)}
        if site.ENABLE_USER_SITE:
            environment["PYTHONUSERBASE"] = site.getuserbase()
        # A bot chooses its variables, and one such as LD_PRELOAD would run its code in the first process.
        environment |= _ENVIRONMENT | {f"FOR_BOT_{key}": value for key, value in program.environment.items()}
        own = ["--bind", str(root), str(OWN_FOLDER)]
        if not keep_writes:
            own = [
                "--ro-bind",
                str(root),
                _ORIGINALS,
                "--size",
                str(SCRATCH_MB << 20),
                "--tmpfs",
                str(OWN_FOLDER),
            ]
        command = [
            *("/bin/sh", "-c", failures.SCRIPT, "sandbox", self._bubblewrap),
            *_ISOLATION,
            *read_only_view(paths, self._private),
            *self._etc,
            *own,
            *_MAKE_READ_ONLY,
            *(word for pair in environment.items() for word in ("--setenv", *pair)),
            *("--chdir", "/", "--", sys.executable, "-I", "-S", str(Path(__file__).with_name("init.py"))),
            *("" if keep_writes else _ORIGINALS, str(OWN_FOLDER), program.folder, *program.command),
        ]
        copied = program.copied | {f"{_ORIGINALS}/": program.as_authored(f"{OWN_FOLDER}/")}
        # The shell and bubblewrap run outside, so they must not start in the bot's folder.
        return Program(command, str(self._folder), {}, copied)

    def _check_that_it_works(self) -> None:
        probe = self.wrap(Program([sys.executable, "-c", "import arena.sdk"], "/"), self._folder)
        try:
            done = subprocess.run(
                probe.command, cwd=probe.folder, input=b"", capture_output=True, timeout=120
            )
        except (OSError, subprocess.TimeoutExpired):
            raise _refusal("this machine cannot start it. Check its load and limits (ulimit -u).") from None
        if done.returncode:
            cause = failures.cause_in(done.stderr)
            raise _refusal(f"{cause}.\n{self._fix_for(cause)}")

    def _fix_for(self, cause: str) -> str:
        if "Unknown option" in cause:
            return "Install bubblewrap 0.8 or newer."
        if re.search(r"mount proc .*not permitted", cause):
            return _MASKED_PROC_FIX
        if not re.search(r"namespace|[ug]id map|loopback|not permitted|Permission denied|setuid", cause):
            return "Check that Python and Arena are installed in folders of their own, apart from the bots."
        if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
            return _APPARMOR_FIX.format(os.path.realpath(self._bubblewrap))
        return (
            "It needs user namespaces. Set the sysctl user.max_user_namespaces above 0, and "
            "kernel.unprivileged_userns_clone, if there is one, to 1. In a container, allow them or run outside it."
        )


def _find_bubblewrap() -> str:
    system.require_linux_for_sandbox()
    if not (found := installed_program("bwrap")):
        raise _refusal(
            "bubblewrap is not installed. Run `sudo apt install bubblewrap`, or the same for your system."
        )
    return found


def _refusal(reason: str) -> InputError:
    return InputError(f"the sandbox cannot work here, so nothing was played: {reason}")


def _write_etc(folder: Path) -> list[str]:
    """Write stand-ins for /etc/hosts and /etc/passwd, since the real ones name other machines and people."""
    if sys.platform == "win32":
        raise AssertionError("the sandbox was not refused")
    files = {
        "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
        "passwd": f"bot:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/sh\n",
    }
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return [word for name in files for word in ("--ro-bind", str(folder / name), f"/etc/{name}")]
