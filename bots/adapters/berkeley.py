"""An adapter for teams of Berkeley's Pacman contest. It uses the user's copy of the course's framework.

The team's own interpreter runs this file, so it keeps to Python 3.8 and the standard library.
"""

from __future__ import annotations

import builtins
import inspect
import json
import os
import random
import re
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, Callable, NoReturn  # noqa: UP035

from arena import sdk

PACKAGE = "contest"
GAME_MODULES = ("capture", "game", "layout", "captureAgents", "capture_agents")
ENDLESS_MOVES = 1_000_000
MIN_DRAWN_WEIGHT = 0.005
CAUSE_LENGTH = 95
PYTHON_2_SIGNS = re.compile(
    r"^TabError|Missing parentheses in call|(exception types must|parameters cannot) be parenthesized"
    r"|(name|named|attribute) '(xrange|unicode|unichr|basestring|long|cmp|reduce|raw_input|execfile|reload|has_key"
    r"|iter(items|keys|values)|maxint|i(zip|map|filter)|cPickle|c?StringIO|Queue|Tkinter|sets|__builtin__)'"
    r"|'(dict_(keys|values|items)|map|filter|zip)' (object is not subscriptable|has no len)"
    r"|'cmp' is an invalid keyword|keyword argument 'cmp'|for >>: 'builtin_function_or_method'"
)
PYTHON_2_SYNTAX = re.compile(
    r"\b(\d+|0[xX][\da-fA-F]+)[lL]\b|(?<![\w.])0+[1-9]\d*\b|<>|`.+`|\b[uU][rR]['\"]"
    r"|\b(print|exec) +[\w'\"]|\b(raise|except) [\w.]+ *,|\blambda *\(|\bdef \w+\((.*, *)?\("
)
"""This is looked for only in a line that has a syntax error, whose message differs between Pythons."""
CONTEST_FOLDER = re.compile(
    r"(?:from|import) +(teams|agents)\.(\w+)|['\"](?:\./)?(teams|agents)/(\w[\w -]*)/"
)
"""Contests put a team into a folder such as teams/ada, and it may name its own files by that path."""


def fail(message: str) -> NoReturn:
    sys.exit(f"Error: {message}")


def spelled(owner: object, name: str) -> str:
    """Return a snake_case name as `owner` spells it, which may be camelCase. Some forks mix the styles."""
    return name if hasattr(owner, name) else re.sub(r"_(.)", lambda found: found[1].upper(), name)


def get(owner: object, name: str) -> Any:
    return getattr(owner, spelled(owner, name))


def put(owner: object, **values: Any) -> None:
    for name, value in values.items():
        setattr(owner, spelled(owner, name), value)


def blank_module(name: str, file: Path) -> ModuleType:
    spec = spec_from_loader(name, SourceFileLoader(name, str(file)))
    assert spec
    return module_from_spec(spec)


def execute(module: ModuleType) -> None:
    SourceFileLoader(module.__name__, str(module.__file__)).exec_module(module)


class Framework:
    """The instructor's modules. They import one another, even if the team has files of the same names."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names = {file.stem for file in folder.glob("*.py")}
        self.package_names = {PACKAGE, folder.name if "__init__" in self.names else PACKAGE}
        self._package = blank_module(PACKAGE, folder / "__init__.py")
        vars(self._package)["__getattr__"] = self.module
        self._modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> Any:
        if name not in self.names:
            fix = "Name the whole of the one that the team was written for with `framework`."
            raise ModuleNotFoundError(f"the framework has no {name}.py. {fix}")
        if name not in self._modules:
            self._modules[name] = module = blank_module(name, self.folder / f"{name}.py")
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            if name in GAME_MODULES:
                sys.modules[name] = module
            try:
                execute(module)
            except BaseException:
                del self._modules[name]
                raise
        return self._modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top, _, rest = (f"{PACKAGE}.{name}" if level else name).partition(".")
        if top in self.package_names:
            return self.module(rest) if rest and fromlist else self._package
        return self.module(name) if name in self.names else __import__(name, globals, locals, fromlist)


class AliasLoader:
    """An import loader that supplies a module which something else has created."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._make()  # type: ignore[assignment]


class MissingTkinter(type):
    """A stand-in for tkinter where it is not installed. Teams import the graphics but never open them."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return cls

    def __call__(cls, *arguments: Any, **keywords: Any) -> NoReturn:
        raise RuntimeError("the team opens a window, and this Python has no tkinter. Draw with debugDraw.")


class TeamImports:
    """An import finder: the game's modules come from the framework, and any other from the team's folders first."""

    def __init__(self, framework: Framework, folders: list[Path], seed: int) -> None:
        self._framework, self._seed = framework, seed
        self._folders = [str(folder) for folder in folders]
        self._copies = [str(folder) for folder in folders if (folder / "capture.py").exists()]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        framework, (top, _, rest) = self._framework, name.partition(".")
        if name == "numpy.random":
            return self._seeded(PathFinder.find_spec(name, path))
        if top == "tkinter" and not self._has_tkinter():
            return self._alias(name, lambda: MissingTkinter(name, (), {"__path__": [], "__spec__": None}))
        if name in framework.package_names:
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = self._copies[:]
            return package
        bare, folders = (rest, self._copies) if top in framework.package_names else (name, self._folders)
        if "." in bare:
            return None
        own = PathFinder.find_spec(bare, folders)
        if own and own.origin and bare not in GAME_MODULES:
            return None if bare == name else self._alias(name, lambda: import_module(bare))
        if bare in framework.names or bare in GAME_MODULES:
            return self._alias(name, lambda: framework.module(bare))
        return None

    @staticmethod
    def _alias(name: str, make: Callable[[], object]) -> ModuleSpec:
        return ModuleSpec(name, AliasLoader(make))  # type: ignore[arg-type]

    @staticmethod
    def _has_tkinter() -> bool:
        try:
            import_module("_tkinter")
        except ImportError:
            return False
        return PathFinder.find_spec("tkinter") is not None

    def _seeded(self, spec: ModuleSpec | None) -> ModuleSpec | None:
        """Seed NumPy as it loads, since a team may draw random numbers right after the import."""
        if spec:
            loader: Any = spec.loader
            load = loader.exec_module
            loader.exec_module = lambda module: (load(module), module.seed(self._seed))
        return spec


class DebugDrawing:
    """The team's debug drawings. As in the contest's window, they stay until they are cleared or replaced."""

    def __init__(self, agent_class: type) -> None:
        self._marks: dict[tuple[int, int], float] = {}
        self._beliefs: dict[tuple[int, int], float] = {}
        put(
            agent_class,
            debug_draw=lambda _, *arguments, **keywords: self.draw(*arguments, **keywords),
            debug_clear=lambda _: self._marks.clear(),
            display_distributions_over_positions=lambda _, distributions: self.show_beliefs(distributions),
        )

    def draw(self, cells: Any, color: Any = (1,), clear: bool = False) -> None:
        if clear:
            self._marks.clear()
        with suppress(TypeError, ValueError, OverflowError):  # A bad drawing must not lose the match.
            cells = list(cells)
            for x, y in cells if all(hasattr(cell, "__len__") for cell in cells) else [cells]:
                self._marks[int(x), int(y)] = float(max(color))

    def show_beliefs(self, distributions: Any) -> None:
        self._beliefs = {}
        with suppress(TypeError, ValueError, OverflowError, AttributeError):
            for distribution in filter(None, distributions):
                for (x, y), weight in distribution.items():
                    self._beliefs[int(x), int(y)] = self._beliefs.get((x, y), 0.0) + float(weight)

    def cells(self) -> list[tuple[int, int, float]]:
        shown = (each for layer in (self._beliefs, self._marks) for each in layer.items())
        return [(x, y, round(min(weight, 1), 2)) for (x, y), weight in shown if weight >= MIN_DRAWN_WEIGHT]


def link_contest_paths(file: Path, framework: Framework) -> None:
    """Make the paths that a team uses from the folder of capture.py work from its own, which is a copy."""
    here = file.parent
    source = "\n".join(
        each.read_bytes().decode(errors="replace") for each in here.glob("*.py") if each.is_file()
    )
    links = {}
    for parts in CONTEST_FOLDER.findall(source):
        link = here.joinpath(*parts)
        # A folder with real files is one that the team has brought.
        if all(each.is_symlink() for each in link.parent.glob("*")):
            links[link] = here
    if re.search(r"get_?[lL]ayout|layouts", source):
        links.update({here / "layouts" / each.name: each for each in framework.folder.glob("layouts/*")})
    for link, target in links.items():
        with suppress(OSError):  # The team has its own, or another of its processes was first.
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(target, target_is_directory=target.is_dir())
        if not os.path.lexists(link):  # Windows lets few users make links.
            with suppress(OSError):
                copy_at_once(target, link, here)


def copy_at_once(source: Path, target: Path, scratch: Path) -> None:
    """Copy a file or a folder by way of `scratch`, so that the team's other processes never see half of it."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix=".copy-", dir=scratch) as folder:
        copy = Path(folder, target.name)
        if source.is_dir():
            shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".copy-*", "__pycache__"))
        else:
            shutil.copyfile(source, copy)
        copy.rename(target)


def load_factory(file: Path, framework: Framework) -> Any:
    """Return the team's `createTeam` or `create_team`, whichever this framework would call."""
    snake = hasattr(framework.module("capture").GameState, "get_legal_actions")
    wanted, other = ("create_team", "createTeam") if snake else ("createTeam", "create_team")
    source = file.read_bytes().decode(errors="replace")
    # The style is read from the source text, since a team of the other style would already fail in its imports.
    if f"def {other}(" in source and wanted not in source:
        fail(
            f"{file.name} defines {other}, but the framework is of the style that calls {wanted}. "
            "Name the one that the team was written for with `framework`."
        )
    module = blank_module(file.stem, file)
    sys.modules.setdefault(file.stem, module)  # The team's pickles and helper modules may import it by name.
    execute(module)
    if not callable(factory := getattr(module, wanted, None)):
        fail(f"{file.name} has no function {wanted}. Define it as the course's template does.")
    return factory


class Team(sdk.Bot):
    lacks_a_position = False
    """Whether the fog hides an opponent in the latest state."""

    def start(self) -> None:
        home, file = Path.cwd(), Path(os.path.abspath(sys.argv[1]))
        folders = [file.parent, *(folder for folder in file.parents if home in (folder, *folder.parents))]
        self._framework = framework = Framework(Path(os.environ["ARENA_FRAMEWORK"]))
        # This script's folder is removed from the path, so that the team cannot import our modules by mistake.
        ours = os.path.dirname(os.path.realpath(__file__))
        sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != ours]
        sys.meta_path.insert(0, TeamImports(framework, folders, self.seed))
        self._initial = self._initial_state()
        agents = framework.module(
            "capture_agents" if "capture_agents" in framework.names else "captureAgents"
        )
        self._drawing = DebugDrawing(agents.CaptureAgent)

        os.chdir(file.parent)
        link_contest_paths(file, framework)
        sys.argv[:] = [str(file)]
        # An input() that the team forgot must not read Arena's messages.
        sys.stdin = open(os.devnull)  # noqa: SIM115
        sys.path[:0] = map(str, folders)
        for name in GAME_MODULES:
            own, used = file.with_name(f"{name}.py"), framework.folder / f"{name}.py"
            if own.is_file() and used.exists() and own.read_bytes().split() != used.read_bytes().split():
                print(f"[arena] The team's {own.name} differs from the framework's, and is not used.")
        random.seed(self.seed)
        self._agents = dict(zip(self.setup["team"], self._create(load_factory(file, framework))))  # noqa: B905
        for agent in self._agents.values():
            if register := getattr(agent, spelled(agent, "register_initial_state"), None):
                register(get(self._initial, "deep_copy")())

    def _create(self, factory: Any) -> Any:
        options = {
            k: value if isinstance(value, str) else json.dumps(value) for k, value in self.params.items()
        }
        agents = factory(*self.setup["team"], self.seat == 0, **options)
        pair = isinstance(agents, (list, tuple)) and len(agents) == 2
        if not pair or not all(hasattr(agent, spelled(agent, "get_action")) for agent in agents):
            fail(f"the team's factory must return a list of two agents, not {agents!r:.80}.")
        return agents

    def _initial_state(self) -> Any:
        layout, rows = self._framework.module("layout").Layout, self.setup["layout"]
        takes_name = "name" in next(iter(inspect.signature(layout).parameters)).lower()
        state = self._framework.module("capture").GameState()
        state.initialize(layout("arena", rows) if takes_name else layout(rows), 4)
        state.data.timeleft = self.setup["max_turns"] or ENDLESS_MOVES
        return state

    def _state(self, observation: Any) -> Any:
        """Build a new GameState for each turn, since agents keep their states and write into them."""
        game, state = self._framework.module("game"), get(self._initial, "deep_copy")()
        data = state.data
        data.food = game.Grid(self.setup["width"], self.setup["height"], False)
        for x, y in observation["food"]:
            data.food[x][y] = True
        # The capsules keep the framework's order, because a team may break ties by it.
        data.capsules = [cell for cell in data.capsules if list(cell) in observation["capsules"]]
        data.score = observation["score"]
        if observation["moves_left"] is not None:
            data.timeleft = observation["moves_left"]
        Team.lacks_a_position = not all(agent["position"] for agent in observation["agents"])
        put(state, agent_distances=observation["sonar"])
        for index, agent in enumerate(get(data, "agent_states")):
            seen = observation["agents"][index]
            position = seen["position"]
            agent.configuration = position and game.Configuration(tuple(position), seen["direction"])
            put(agent, is_pacman=seen["pacman"], scared_timer=seen["scared"])
            put(agent, num_carrying=seen["carrying"], num_returned=seen["returned"])
        return state

    def act(self, observation: Any) -> Any:
        action = get(self._agents[observation["agent"]], "get_action")(self._state(observation))
        if cells := self._drawing.cells():
            self.debug(cells=cells)
        # Any other value is sent as text, so that the rules reject it and list the legal moves.
        return action if action is None or isinstance(action, str) else repr(action)

    def end(self, result: dict[str, Any], observation: Any) -> None:
        state = self._state(observation)
        state.data._win = True
        for agent in self._agents.values():
            if hasattr(agent, "final"):
                agent.final(state)


def print_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Print a traceback without the adapter's frames, and the fix if one is known."""
    formatted = traceback.TracebackException(kind, error, trace)
    ours = (__file__, sdk.__file__, "<frozen importlib")
    theirs = [frame for frame in formatted.stack if not frame.filename.startswith(ours)]
    if theirs or isinstance(error, SyntaxError):  # Otherwise only our frames show where it happened.
        formatted.stack[:] = theirs
    print("".join(formatted.format()), end="", file=sys.stderr)
    cause = f"{kind.__name__}: {getattr(error, 'msg', error)}"
    place = error.filename if isinstance(error, SyntaxError) else formatted.stack[-1].filename
    bad_line = error.text if isinstance(error, SyntaxError) else None
    if PYTHON_2_SIGNS.search(cause) or PYTHON_2_SYNTAX.search((bad_line or "").partition("#")[0]):
        whose = "The framework's " if str(place).startswith(os.environ["ARENA_FRAMEWORK"]) else ""
        fix = f"{whose}{os.path.basename(str(place))} seems to be Python 2. Port it to Python 3."
    elif isinstance(error, ModuleNotFoundError) and error.name:
        fix = "If that is a package, list it under `requirements`."
    elif re.search(r"create_?team\(\) got an unexpected keyword", cause, re.IGNORECASE):
        fix = "Check the bot's `params`."
    elif Team.lacks_a_position and "None" in cause:
        fix = "Fog hides far opponents as None. For an edition without fog (minicontest2), set the option fog=false."
    else:
        return
    # A fault quotes only the start of this line, which must reach the fix.
    print(f"{cause.partition('. ')[0].partition('; ')[0][:CAUSE_LENGTH]}. {fix}", file=sys.stderr)


if __name__ == "__main__":
    sys.excepthook = print_error
    sdk.run(Team, reuse=False)  # Only a new process resets all that a team and its packages keep.
