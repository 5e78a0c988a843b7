"""Python runs this as a bot starts, since its folder is on PYTHONPATH. It logs what the bot uses.

It wraps the functions through which Python reaches files. An audit hook would be shorter, but it does not see
`os.stat`, and any audit hook taxes each call of `id`. That makes `copy.deepcopy` 1.8 times slower, on the bot's clock.

This runs in the bot's own interpreter, so it needs nothing newer than Python 3.8, and loads no further module.
An entry of the log is a kind, a space, a name and a zero byte. `log.py` explains the kinds.
"""

import io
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
_LOG = os.environ.get("ARENA_OBSERVATIONS", "")
_COPY, _BESIDE_COPY = os.path.splitext(_LOG)[0], os.path.join(os.path.dirname(_LOG), "")
_PACKAGE_FOLDERS = [each + os.sep for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
_STANDARD_LIBRARY = (os.path.dirname(os.__file__) + os.sep, os.path.join(sys.base_exec_prefix, "DLLs", ""))
_USUAL_PYTHON = os.path.normcase(os.environ.get("ARENA_OBSERVED_PYTHON", ""))
_IS_USUAL_PYTHON = os.path.dirname(os.path.normcase(sys.executable)) == os.path.dirname(_USUAL_PYTHON)
_FileIO = io.FileIO
_logged: "set[bytes]" = set()


if sys.platform == "win32":  # noqa: TID251 (This file cannot import Arena.)
    import _winapi  # noqa: TID251
    import msvcrt  # noqa: TID251

    _APPEND_ONLY = 0x100004

    def _append(log: io.FileIO, entry: bytes) -> None:
        """Here a plain append is a seek and then a write, so two processes could overwrite each other's entries."""
        process, handle = _winapi.GetCurrentProcess(), msvcrt.get_osfhandle(log.fileno())
        handle = _winapi.DuplicateHandle(process, handle, process, _APPEND_ONLY, False)
        try:
            _winapi.WriteFile(handle, entry)
        finally:
            _winapi.CloseHandle(handle)
else:
    _append = _FileIO.write


def _log(kind: str, name: str = "") -> None:
    if len(_logged) > _MAX_ENTRIES:
        kind, name = "unobserved", ""
    if (entry := os.fsencode(f"{kind} {name}")) not in _logged:
        _logged.add(entry)
        with _FileIO(_LOG, "a") as log:
            _append(log, entry + b"\0")


def _log_file(kind: str, file: "Any") -> None:
    path = os.path.abspath(os.fsdecode(file))
    if "__pycache__" in path or "\0" in path:
        return
    if path.startswith(_BESIDE_COPY):
        _log(kind, os.path.relpath(path, _COPY))
    elif package := _package_of(path):
        _log_package(package)
    elif not (path + os.sep).startswith((*_STANDARD_LIBRARY, *_PACKAGE_FOLDERS)):
        _log(kind, path)


def _log_package(name: str) -> None:
    if _IS_USUAL_PYTHON:
        _log("package", name)
    elif not sys.executable.startswith(_BESIDE_COPY):  # An environment in the copy is a product of the build.
        _log("package", f"{name} in {sys.executable}")


def _package_of(path: str) -> str:
    for folder in _PACKAGE_FOLDERS:
        if path.startswith(folder):
            return path[len(folder) :].partition(os.sep)[0].partition(".")[0]
    return ""


def _on_open(file: "Any", mode: str = "r", *_: "Any", **_more: "Any") -> None:
    _log_file("wrote" if "r" not in mode else "updatable" if "+" in mode else "read", file)


def _on_os_open(path: "Any", flags: "Any", *_: "Any", **_more: "Any") -> None:
    writes = flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL)
    _on_open(path, "w" if writes else "r+" if flags & os.O_RDWR else "r")


def _on_code(path: str) -> None:
    # A module that has bytecode is run without its source being opened.
    if path.endswith(f"{sys.implementation.cache_tag}.pyc") or ".opt-" in path:
        path = sys.modules["_frozen_importlib_external"].source_from_cache(path)
    _log_file("read", path)


def _on_native_library(file: "Any", *_: "Any") -> None:
    package = _package_of(file := os.fsdecode(file))
    if package or not (file.startswith(_STANDARD_LIBRARY) or file == "kernel32"):  # ctypes itself loads that.
        _log_file("read", file)
        if package not in _READ_THROUGH_PYTHON:
            _log("unobserved")


def _on_program(words: "Any", *_: "Any", **_more: "Any") -> None:
    _log("unobserved")
    for number, word in enumerate(map(os.fsdecode, words if isinstance(words, (list, tuple)) else [words])):
        if os.path.isabs(word) and word != sys.executable:
            _log_file("updatable" if number else "read", word)


def _on_command_line(_program: "Any", line: str, *_: "Any") -> None:
    pieces = enumerate(line.split('"'))
    _on_program([word for number, piece in pieces for word in ([piece] if number % 2 else piece.split())])


def _on_database(database: "Any", *_: "Any", **_more: "Any") -> None:
    _log_file("updatable", os.fsdecode(database).split("file:", 1)[-1].partition("?")[0])


def _on_link(path: "Any", **_: "Any") -> None:
    if not os.fsdecode(path).startswith(os.path.dirname(sys.executable)):  # These move with a project.
        _log_file("link", path)


def _on_path(kind: str) -> "Callable[..., None]":
    return lambda path=None, *_, **_more: _log_file(kind, path or ".")


_CHANGING_FUNCTIONS = "mkdir remove unlink truncate utime chmod"
_NATIVE_TESTS = [
    name for name in ("exists", "isfile", "isdir") if not hasattr(getattr(os.path, name), "__code__")
]
"""On Windows these may do without `os.stat`."""
_OBSERVED: "dict[str, dict[str, Callable[..., None]]]" = {
    "builtins": {"open": _on_open},
    "io": {"open": _on_open, "open_code": _on_code},
    "_io": {"open_code": _on_code},
    "_imp": {"create_dynamic": lambda spec, *_: _on_native_library(spec.origin)},
    "os": {
        **dict.fromkeys(("stat", "access"), _on_path("sought")),
        **dict.fromkeys(("listdir", "scandir"), _on_path("listed")),
        **dict.fromkeys(_CHANGING_FUNCTIONS.split(), _on_path("wrote")),
        **dict.fromkeys(
            ("rename", "replace", "link", "symlink"), lambda src, dst, *_, **_more: _log_file("wrote", dst)
        ),
        **dict.fromkeys(("execv", "execve", "posix_spawn", "posix_spawnp"), _on_program),
        "system": lambda _: _log("unobserved"),
        "open": _on_os_open,
        "readlink": _on_link,
    },
    os.path.__name__: dict.fromkeys(["lexists", *_NATIVE_TESTS], _on_path("sought")),
    "_sqlite3": {"connect": _on_database},
    "_ctypes": dict.fromkeys(("dlopen", "LoadLibrary"), _on_native_library),
    "_posixsubprocess": {"fork_exec": _on_program},
    "_winapi": {"CreateProcess": _on_command_line},
}
"""The functions of each module that are wrapped, each with what to do before it is called."""
_WRAPPED_BEFORE = {
    "sqlite3": ["_sqlite3"],
    "ctypes": ["_ctypes"],
    "subprocess": ["_posixsubprocess", "_winapi"],
}
"""These modules are wrapped only when the public one that takes their functions is imported."""


def _quietly(observe: "Callable[..., None]", arguments: "Any", options: "Any") -> None:
    try:  # noqa: SIM105 (Importing contextlib would slow each bot's start.)
        observe(*arguments, **options)
    except Exception:
        pass  # The bot's own call must go on, also if it names a descriptor or has wrong arguments.


class _Wrapper:
    """Unlike a function, but like the built-in one that it stands for, this does not become a method in a class."""

    def __init__(self, module: "Any", name: str, observe: "Callable[..., None]") -> None:
        self.__wrapped__, self._observe = getattr(module, name), observe
        self.__module__, self.__name__, self.__qualname__ = module.__name__, name, name
        for functions in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if self.__wrapped__ in functions:
                functions.add(self)

    def __call__(self, /, *arguments: "Any", **options: "Any") -> "Any":
        _quietly(self._observe, arguments, options)
        try:
            return self.__wrapped__(*arguments, **options)
        except Exception as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise  # The traceback now ends in the bot's own line.

    def __reduce__(self) -> str:
        return self.__name__


class _LikeFileIO(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, _FileIO) if cls is FileIO else super().__instancecheck__(value)


class FileIO(_FileIO, metaclass=_LikeFileIO):  # type: ignore[metaclass]
    def __init__(self, *arguments: "Any", **options: "Any") -> None:
        _quietly(_on_open, arguments, options)
        super().__init__(*arguments, **options)


class _ImportObserver:
    """It finds nothing. It sees each import, also of a package that is missing now and may be installed later."""

    def find_spec(self, name: str, path: "Any" = None, _target: "Any" = None) -> None:
        if path is None:
            _quietly(_log_package, (name,), {})
        for module in _WRAPPED_BEFORE.get(name, ()):
            _quietly(_wrap, (module,), {})


class _FailedImportObserver:
    """It is asked after Python's own finders, and logs where they have looked in vain."""

    def find_spec(self, name: str, path: "Any" = None, _target: "Any" = None) -> None:
        for folder in sys.path if path is None else path:
            for suffix in ("", ".py"):
                _quietly(_log_file, ("sought", f"{folder or '.'}/{name.rpartition('.')[2]}{suffix}"), {})


def _wrap(name: str) -> None:
    module = __import__(name)
    for function, observe in _OBSERVED.pop(name).items():
        if hasattr(module, function):
            setattr(module, function, _Wrapper(module, function, observe))


def _begin() -> None:
    # All processes of a bot share the log, which so stays short however many are started.
    with open(_LOG, "rb") as earlier:
        _logged.update(earlier.read(_SEEDING_BYTES).split(b"\0")[:-1])
    _log("observed")
    _log_file("read", sys.argv[0])
    for name in ("builtins", "io", "_io", "_imp", "os", os.path.__name__):
        _wrap(name)
    io.FileIO = FileIO  # type: ignore[misc]
    sys.meta_path.insert(0, _ImportObserver())
    sys.meta_path.append(_FailedImportObserver())
    # An editable install imports pathlib early, and up to Python 3.10 that module keeps the functions it finds.
    if hasattr(sys.modules.get("pathlib"), "_NormalAccessor"):
        del sys.modules["pathlib"]
    if "subprocess" in sys.modules:  # Something has taken its functions before they could be wrapped.
        _log("unobserved")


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
    if os.path.isfile(_LOG):
        _begin()
