"""Runs an outside referee for one match, and makes a record of its result."""

import errno
import gzip
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from arena.games.interface import FAULT, ranks_by
from arena.hashing import hash_number
from arena.match import machine
from arena.match.batch import run_to_end
from arena.match.output import as_text
from arena.match.outside import ONE_START, REFEREED, RefereeError
from arena.match.outside import seats as given
from arena.match.outside.placeholders import kinds_in, referee_command
from arena.match.outside.result import NoResultError, OutsideResult, read_result
from arena.match.outside.values import ReportedValues
from arena.match.process import BotError, launch
from arena.match.replay import RefereeOutput, outside_replay
from arena.match.spec import Fault, MatchRecord, MatchSpec, OutsideReferee, Program, SeatResult
from arena.system import commands, files

MAX_LOG_BYTES = 64 << 10
MAX_STDOUT_BYTES = 16 << 20
MAX_REPLAY_BYTES = 32 << 20
_SHOWN_LINES, _SHOWN_COLUMNS = 30, 300
_ERROR = "the referee reported an error of this bot. The match's log may say which."
_MISSING_FILE = (
    "No such file",
    "FileNotFound",
    "NoSuchFile",
    "Unable to access",
    "ENOENT",
    "No module named",
    "Cannot find module",
    "Could not find or load main class",
    ": not found",
    "cannot find the",
    "is not recognized as",
    "no such .exe",
)


class _Capped:
    """This keeps the start and the end of a stream. It cuts within a line only if nothing else would be left."""

    def __init__(self, limit: int) -> None:
        self._half, self._head, self._tail, self._total = limit // 2, bytearray(), bytearray(), 0

    def add(self, data: bytes) -> None:
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]
        self._total += len(data)

    def content(self) -> bytes:
        if self._total <= 2 * self._half:
            return bytes(self._head + self._tail)
        head = bytes(self._head.rpartition(b"\n")[0] or self._head)
        tail = bytes(self._tail.partition(b"\n")[2] or self._tail)
        return b"%b\n[arena] %d bytes are left out.\n%b" % (head, self._total - len(head + tail), tail)


def play_outside(spec: MatchSpec) -> MatchRecord:
    """The caller must end any processes that are left."""
    referee, seats = spec.referee, len(spec.seats)
    assert referee
    if sum(bool(seat.program) for seat in spec.seats) < min(seats, 2):
        return _record(spec, OutsideResult([1] * seats, [0] * seats, [False] * seats), RefereeOutput(""))
    assert referee.seat.program
    folder = Path(tempfile.mkdtemp(dir=referee.seat.program.temp_folder))
    try:
        result, log = _run(spec, referee, _program(spec, referee.seat.program, folder))
        output, warning = _with_replay(log, folder)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        raise RefereeError(f"{error.strerror}. Change that text, or do without the shell.") from None
    finally:
        files.remove_tree(folder)
    return _record(spec, result, output, warning)


def _program(spec: MatchSpec, referee: Program, folder: Path) -> Program:
    kinds, by_seat = kinds_in(referee.command), {}
    if "bot" in kinds:
        by_seat["bot"] = given.commands(spec.seats, referee, folder)
    if "path" in kinds:
        by_seat["path"] = given.paths(spec.seats, folder)
    command = referee_command(
        referee.command, {"seed": str(spec.seed), "replay": (folder / "replay").as_posix()}, by_seat
    )
    params = {
        f"{given.PARAMS_VARIABLE}_{at}": given.params_json(seat) for at, seat in enumerate(spec.seats, 1)
    }
    return replace(
        referee, command=command, environment={**referee.environment, given.PARAMS_VARIABLE: "{}", **params}
    )


def _run(spec: MatchSpec, referee: OutsideReferee, program: Program) -> tuple[OutsideResult, str]:
    """Return the result and the log."""
    stdout, both = _Capped(MAX_STDOUT_BYTES), _Capped(MAX_LOG_BYTES)

    def take(out: bytes, err: bytes) -> None:
        stdout.add(out)
        both.add(out + err)

    try:
        with closing(launch(program, interactive=True, bound=False)) as process:
            failure = run_to_end(process, referee.seconds, take)
            process.kill()  # Not every system lets the caller find the bots that it has left.
    except BotError as error:
        failure = str(error).rstrip(".")
    texts = [*program.command, as_text(both.content())]
    for seat in (referee.seat, *spec.seats):
        texts = [seat.as_authored(text) for text in texts]
    log = f"$ {commands.join(texts[:-1])}\n{texts[-1]}"
    try:
        if not failure:
            return read_result(stdout.content(), referee.result, len(spec.seats)), log
        cause = f"{failure}."
    except NoResultError as error:
        cause = str(error)
    machine.rule_out_shortage(log, program.folder)
    raise RefereeError(_explain(spec, cause, log))


def _explain(spec: MatchSpec, cause: str, log: str) -> str:
    command, *output = log.rstrip().split("\n")
    lines = [
        f"{' v '.join(seat.bot for seat in spec.seats)}, seed {spec.seed}: the referee {cause}",
        f"  {command}",
        *(f"  | {line[:_SHOWN_COLUMNS]}" for line in output[-_SHOWN_LINES:] or ["(It printed nothing.)"]),
    ]
    if any(sign in log for sign in _MISSING_FILE):
        lines.append(
            "A referee runs in a copy of its files. List a missing file under `files`, and a package under "
            "`requirements`, in its YAML file."
        )
    return "\n".join(lines)


def _with_replay(log: str, folder: Path) -> tuple[RefereeOutput, str]:
    """Add the file that the referee wrote, which may have a suffix. Also return a warning, if it cannot be kept."""
    if not (written := sorted(folder.glob("replay*"))):
        return RefereeOutput(log), ""
    if not (file := written[0]).is_file() or file.stat().st_size > MAX_REPLAY_BYTES:
        warning = (
            f"wrote a replay that is not kept: it must be a file of {MAX_REPLAY_BYTES >> 20} MiB at most."
        )
        return RefereeOutput(log), warning
    name = file.name.encode(errors="replace").decode()
    return RefereeOutput(log, name, gzip.compress(file.read_bytes(), 3, mtime=0)), ""


def _record(spec: MatchSpec, result: OutsideResult, output: RefereeOutput, warning: str = "") -> MatchRecord:
    faults = {
        index: Fault(index, "absent", 0, seat.absence) if seat.absence else Fault(index, "error", 0, _ERROR)
        for index, seat in enumerate(spec.seats)
        if seat.absence or result.errors[index]
    }
    last = {index for index, fault in faults.items() if spec.on_fault == "last" or fault.status == "absent"}
    ranks = ranks_by([(index not in last, -rank) for index, rank in enumerate(result.ranks)])
    extras, seats = ReportedValues(result.values, len(spec.seats)), []
    for index, (seat, rank, score) in enumerate(zip(spec.seats, ranks, result.scores, strict=True)):
        outcome = rank, score, faults[index].status if index in faults else "ok", None, None
        metrics = extras.metrics.get(index) or None
        seats.append(SeatResult(seat.bot, seat.version, *outcome, metrics=metrics, identity=seat.identity))
    # Only moves can show that a match repeats another. Without them, each seed is taken for a new start.
    start_hash = hash_number(spec.seed) if result.moves is None else ONE_START
    moves_hash = hash_number(result.moves, result.ranks, result.scores)
    warnings = {kind: text for kind, text in (("values", extras.warning), ("replay", warning)) if text}
    ending = result.turns, FAULT if last else REFEREED, start_hash, moves_hash
    return MatchRecord(
        spec.id, seats, *ending, list(faults.values()), outside_replay(spec, output), extras.facts, warnings
    )
