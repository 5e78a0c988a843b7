"""Python runs this as a bot starts, since its folder is on PYTHONPATH. It logs what the bot uses.

It runs in the bot's own interpreter, so it needs nothing newer than Python 3.8, and loads no further module.
An entry of the log is a kind, a space, a name and a zero byte. `log.py` explains the kinds.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MAX_ENTRIES = 100_000
_SEEDING_BYTES = 256 << 10
_READ_THROUGH_PYTHON = ("numpy", "msgspec")
"""These packages have native code, but leave it to Python to open files."""


def _log(kind: str, name: str = "") -> None:
    if len(_logged) > _MAX_ENTRIES:
        kind, name = "unobserved", ""
    if (entry := os.fsencode(f"{kind} {name}")) not in _logged:
        _logged.add(entry)
        with _open(_LOG, "ab", buffering=0) as log:
            log.write(entry + b"\0")


def _log_file(kind: str, file: "Any") -> None:
    if isinstance(file, int) or (path := os.path.abspath(os.fsdecode(file))) == _LOG or _is_bytecode(path):
        return
    if path.startswith(_BESIDE_COPY):
        _log(kind, os.path.relpath(path, _COPY))
    elif package := _package_of(path):
        if package.isidentifier():
            _log("package", package)
    elif not path.startswith(_NEVER_INPUT):
        _log(kind, path)


def _is_bytecode(path: str) -> bool:
    return "__pycache__" in path or bool(sys.pycache_prefix and path.startswith(sys.pycache_prefix))


def _package_of(path: str) -> str:
    for folder in _PACKAGE_FOLDERS:
        if path.startswith(folder):
            return path[len(folder) :].partition(os.sep)[0].partition(".")[0]
    return ""


def _is_standard(path: str) -> bool:
    return path.startswith(("<frozen", *_STANDARD_LIBRARY)) and not _package_of(path)


def _caller() -> str:
    """The file of the code that caused the event."""
    return sys._getframe(3).f_code.co_filename


def _on_open(file: "Any", _mode: "Any", flags: int) -> None:
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL):
        _log_file("wrote", file)
    else:
        _log_file("updatable" if flags & os.O_RDWR else "read", file)


def _on_import(module: str, native_file: "str | None", *_: "Any") -> None:
    if native_file:
        _on_native_library(native_file)
    elif not _is_standard(_caller()):  # A package that is missing now may be installed later.
        _log("package", module.partition(".")[0])


def _on_native_library(file: "Any") -> None:
    if file and not _is_standard(file := os.fsdecode(file)):
        _log_file("read", file)
        if _package_of(file) not in _READ_THROUGH_PYTHON:
            _log("unobserved")


def _on_exec(code: "Any") -> None:
    # A module that has bytecode is run without its source being opened.
    if not code.co_filename.startswith("<"):
        _log_file("read", code.co_filename)


def _on_listing(folder: "Any") -> None:
    if not _caller().startswith("<frozen importlib"):  # Each import lists the folders on sys.path.
        _log_file("listed", folder or ".")


def _on_program(program: "Any", words: "Any" = (), *_: "Any") -> None:
    _log("unobserved")
    for word in map(os.fsdecode, filter(None, (program, *words))):
        if os.path.isabs(word) and word != sys.executable:
            _log_file("read" if word == program else "updatable", word)


def _on_database(name: "Any") -> None:
    _log_file("updatable", os.fsdecode(name).split("file:", 1)[-1].partition("?")[0])


def _on_change(file: "Any", *_: "Any") -> None:
    _log_file("wrote", file)


_HANDLERS: "dict[str, Callable[..., None]]" = {
    "open": _on_open,
    "import": _on_import,
    "exec": _on_exec,
    "ctypes.dlopen": _on_native_library,
    "sqlite3.connect": _on_database,
    "os.rename": lambda _old, new, *_: _on_change(new),
    "os.system": lambda _: _log("unobserved"),
    **dict.fromkeys(("os.listdir", "os.scandir"), _on_listing),
    **dict.fromkeys(("os.mkdir", "os.remove", "os.truncate"), _on_change),
    **dict.fromkeys(("subprocess.Popen", "os.exec", "os.posix_spawn"), _on_program),
}


def _audit(event: str, arguments: "Any", handlers: "dict[str, Callable[..., None]]" = _HANDLERS) -> None:
    if event in handlers:
        try:  # noqa: SIM105 (Importing contextlib would slow each bot's start.)
            handlers[event](*arguments)
        except Exception:
            pass  # The bot's own call must go on, also if its arguments are wrong.


class _Stat:
    """Stands in for `os.stat`, which has no audit event. `os.path.exists` and pathlib call it."""

    def __init__(self) -> None:
        self.__wrapped__, self.__name__ = os.stat, "stat"
        for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if os.stat in functions:
                functions.add(self)

    def __call__(self, path: "Any", **options: "Any") -> os.stat_result:
        _audit("stat", ("sought", path), {"stat": _log_file})
        return self.__wrapped__(path, **options)


def _run_the_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    _run_the_hidden_sitecustomize()
    _open = open
    _LOG = os.environ.get("ARENA_OBSERVATIONS", "")
    _COPY, _BESIDE_COPY = os.path.splitext(_LOG)[0], os.path.join(os.path.dirname(_LOG), "")
    _PACKAGE_FOLDERS = [
        each + os.sep for each in sys.path if each.endswith(("site-packages", "dist-packages"))
    ]
    _STANDARD_LIBRARY = (
        os.path.dirname(os.__file__) + os.sep,
        os.path.join(sys.base_exec_prefix, "DLLs", ""),
    )
    _NEVER_INPUT = (*_STANDARD_LIBRARY, "/dev/", "/proc/", "/sys/")
    if os.path.isfile(_LOG):
        # All processes of a bot share the log, which so stays short however many are started.
        with open(_LOG, "rb") as _earlier:
            _logged = set(_earlier.read(_SEEDING_BYTES).split(b"\0")[:-1])
        _log("observed")
        sys.addaudithook(_audit)
        os.stat = _Stat()
