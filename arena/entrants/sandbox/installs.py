"""The installed software that a sandbox shows: the system's, Python's, Arena's and the usual toolchains."""

import os
import re
import site
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.entrants.installed import code_paths
from arena.entrants.launching import ask_program, installed_program
from arena.errors import InputError

_SYSTEM = ("usr", "bin", "sbin", "lib*", "etc/alternatives", "etc/ld.so.*", "etc/localtime")
_JAVA_SETTINGS = ("etc/java", "etc/java-*", "etc/crypto-policies")
_TOOLCHAINS = re.compile(r"node(js)?|javac?|cc|c\+\+|gcc|g\+\+|clang(\+\+)?")
_PYTHON_ALONE = ("pyvenv.cfg", "bin/python*", "bin/pypy*", "lib*/python*", "lib*/pypy*", "lib*/libpython*")
_ENVIRONMENT = ("pyvenv.cfg", "bin", "include", "lib", "lib64", "share")
_DESCRIBE = "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.base_prefix]))"


class Python(NamedTuple):
    executable: str
    prefix: str
    base_prefix: str


def system_paths() -> list[Path]:
    return [path for pattern in (*_SYSTEM, *_JAVA_SETTINGS) for path in Path("/").glob(pattern)]


def describe_python(interpreter: str) -> Python:
    """Ask an interpreter where it is installed. Its path does not tell, since it may be a shim such as pyenv's."""
    done = ask_program([interpreter, "-I", "-c", _DESCRIBE], "/")
    try:
        return msgspec.json.decode(done.stdout.strip().rpartition(b"\n")[2], type=Python)
    except msgspec.DecodeError:
        raise InputError(f"the interpreter {interpreter} does not run as Python 3. Check `python`.") from None


def python_paths(python: Python, private: Collection[Path]) -> Iterator[Path]:
    """An interpreter's folders. If one holds other things too, as after `python -m venv .`, only Python's part."""
    yield Path(python.executable)
    for prefix in map(Path, {python.prefix, python.base_prefix}):
        if _has_other_uses(prefix, private):
            yield from (path for pattern in _PYTHON_ALONE for path in prefix.glob(pattern))
        elif (prefix / "pyvenv.cfg").exists():
            yield from (prefix / name for name in _ENVIRONMENT)
        else:
            yield prefix


def arena_paths() -> Iterator[Path]:
    """The packages of Arena and its plugins, but nothing else of a checkout that they are installed from."""
    yield from (path for _, path in code_paths())
    if site.ENABLE_USER_SITE:  # `pip install --user` puts packages there.
        yield Path(site.getusersitepackages())


def toolchain_paths(words: Iterable[str], private: Collection[Path]) -> Iterator[Path]:
    """The folders of the toolchains that a command names, which nvm and the like keep outside /usr."""
    for name in filter(_TOOLCHAINS.fullmatch, {part for word in words for part in word.split()}):
        if (found := installed_program(name)) and (real := Path(found).resolve()).parent.name == "bin":
            yield Path(found)
            if not _has_other_uses(real.parents[1], private):
                yield real.parents[1]


def _has_other_uses(prefix: Path, private: Collection[Path]) -> bool:
    real = Path(os.path.realpath(prefix))
    return real in private or real.name in ("", ".local")
