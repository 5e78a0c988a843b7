"""One seat of one match: it speaks the protocol to a process, and keeps that seat's clock and fault."""

from array import array
from math import floor
from time import monotonic
from typing import Any, Protocol

from arena.games.interface import Game, Json, Result
from arena.match import machine, protocol
from arena.match.output import BotOutput
from arena.match.pool import BotPool
from arena.match.process import BotError, BotProcess
from arena.match.replay import Chunk
from arena.match.spec import Fault, MatchSpec, SeatResult, Status

MAX_DEBUG_BYTES = 32 << 20
LARGE_ACTION_BYTES = 32 << 10
MAX_EXCESS_BYTES = 32 << 20
"""What a seat's actions in one match may hold beyond `LARGE_ACTION_BYTES` each, since the replay keeps them."""
_GROWING_SECONDS = 0.01
"""After a reply that took this long, memory is measured at once: the match may end before the next look."""
_KEPT_INPUT_BYTES = 64 << 10
_KEPT_OUTPUT_BYTES = 4 << 10


class Position(Protocol):
    """What a seat's turn needs of a game. A record of that turn will do as well."""

    @property
    def turn(self) -> int: ...

    def observe(self, seat: int) -> Json: ...

    def observe_json(self, seat: int) -> bytes: ...


class Player:
    def __init__(self, spec: MatchSpec, index: int, pool: BotPool) -> None:
        self._spec, self._pool = spec, pool
        self._seat = seat = spec.seats[index]
        self._pool_key: object = (spec.game, seat.version, seat.limits.memory_mb)
        self._process: BotProcess | None = None
        self._reusable = False
        self._turn_ms = seat.limits.turn_ms
        self._allowance = seat.limits.turn_ms / 1000
        self._set_bank(seat.limits.bank_ms / 1000)
        self._times = array("d")
        self._debug_bytes = self._excess_bytes = 0
        self._sent = b""
        self._restart = ""
        self.index = index
        self.output = BotOutput()
        self.fault = None if seat.program else Fault(index, "absent", 0, seat.absence)

    def start(self, game: Game[Any]) -> None:
        seat = self._seat
        assert seat.program
        self._sent = self._start_line(game)
        if seat.reuse and (idle := self._pool.take_idle(self._pool_key)):
            try:
                self._greet(idle)
                return
            except BotError as error:
                self._restart = self._as_authored(str(error))
                self._pool.kill(idle)  # whatever it did after its last match, a new process gets its chance
                self._process, self.output = None, BotOutput()
        try:
            self._greet(self._pool.launch(seat.program))
        except BotError as error:
            self.fail(0, error.status, str(error))

    def _start_line(self, game: Game[Any]) -> bytes:
        spec, seat = self._spec, self._seat
        return protocol.start_line(
            spec.game, self.index, game.seats, spec.seed, seat.params, seat.limits, game.setup(self.index)
        )

    def _greet(self, process: BotProcess) -> None:
        self._process, self.output = process, process.output
        process.memory.limit_mb = self._seat.limits.memory_mb
        reply, used = process.ask(self._sent, protocol.READY, self._seat.limits.start_ms / 1000, 0)
        if used > _GROWING_SECONDS:
            _check_memory(process, used)
        if reply.ready is not True:
            raise BotError("protocol", f"must answer the start message with {protocol.READY.example}.")
        self._reusable = self._seat.reuse and reply.reuse is True

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        """Ask for this seat's action and put it into `actions`, or else fail."""
        process, index, turn, bank_ms = self._process, self.index, game.turn + 1, self._bank_ms
        assert process
        line = self._sent = protocol.turn_line(turn, self._turn_ms, bank_ms, game.observe_json(index))
        try:
            answer, used = process.ask(line, protocol.ANSWER, self._allowance, self._bank)
            if used > _GROWING_SECONDS:
                _check_memory(process, used)
            if len(self.output.last_reply) > LARGE_ACTION_BYTES:
                self._count_excess(answer.action, used)
        except BotError as error:
            # A dead process has no CPU clock, which leaves the wall's.
            used = error.used or min(monotonic() - process.asked_at, self._allowance + self._bank)
            self.fail(turn, error.status, str(error))
        else:
            if answer.turn is None or answer.turn == turn:
                actions[index] = answer.action
                if answer.debug:
                    self._keep_debug(answer, turn, chunk)
            else:
                wrong = f"replied for turn {answer.turn!s:.20}. Send exactly one reply to each turn."
                self.fail(turn, "protocol", wrong)
        chunk.clocks.append((turn, index, floor(used * 1e6), bank_ms))
        self._times.append(used)
        if used > self._allowance:
            self._set_bank(max(0.0, self._bank - (used - self._allowance)))

    def _set_bank(self, seconds: float) -> None:
        self._bank, self._bank_ms = seconds, int(seconds * 1000 + 1e-6)

    def _count_excess(self, action: Json, used: float) -> None:
        self._excess_bytes += max(0, (size := protocol.json_size(action)) - LARGE_ACTION_BYTES)
        if self._excess_bytes > MAX_EXCESS_BYTES:
            message = (
                f"sent over {MAX_EXCESS_BYTES >> 20} MiB of oversized actions in one match, the last of "
                f"{size >> 10} KiB. Send only what the rules need."
            )
            raise BotError("protocol", message, used)

    def _keep_debug(self, answer: protocol.Answer, turn: int, chunk: Chunk) -> None:
        self._debug_bytes += len(answer.debug)
        if self._debug_bytes > MAX_DEBUG_BYTES:
            return
        try:
            if debug := protocol.parse_debug(answer.debug):
                chunk.debug.append((turn, self.index, debug))
        except ValueError as error:
            self.output.log(f"[arena] turn {turn}: debug was left out: {error}\n".encode())

    def fail(self, turn: int, status: Status, message: str) -> None:
        if self._process:
            self._pool.kill(self._process)
            self._process = None
        if status in ("crash", "timeout") and self._seat.program:
            self._rule_out_shortage(self._seat.program.folder)
        replied = status in ("illegal", "protocol")
        output = self.output.last_reply.decode(errors="replace") if replied else self.output.unanswered_text()
        self.fault = Fault(
            self.index,
            status,
            turn,
            self._as_authored(message),
            sent=self._sent[:_KEPT_INPUT_BYTES].decode(errors="replace"),
            output=output[-_KEPT_OUTPUT_BYTES:],
            stderr=self.log()[-_KEPT_OUTPUT_BYTES:],
        )

    def _rule_out_shortage(self, folder: str) -> None:
        try:
            machine.rule_out_shortage(self.output.log_text(), folder)
        except machine.ShortageError:
            self._pool.retire_idle()  # which may leave room for the next try
            raise

    def log(self) -> str:
        return self._as_authored(self.output.log_text())

    def _as_authored(self, text: str) -> str:
        return self._seat.program.as_authored(text) if self._seat.program else text

    def leave(self, game: Game[Any], result: Result) -> None:
        """Say that the game is over for this seat, and give up its process."""
        if process := self._process:
            self._process = None
            process.send(protocol.end_line(result, game.observe_json(self.index)))
            if self._reusable:
                self._pool.keep(process, self._pool_key)
            else:
                self._pool.retire(process)

    def seat_result(self, result: Result) -> SeatResult:
        # The timeout's message tells of such a line, which must not be called harmless beside it.
        told = (
            self.fault and self.fault.status == "timeout" and self.output.strayed_only_in_place_of_a_reply()
        )
        return SeatResult(
            self._seat.bot,
            self._seat.version,
            result.ranks[self.index],
            result.scores[self.index],
            self.fault.status if self.fault else "ok",
            round(sum(self._times) / len(self._times) * 1000, 3) if self._times else None,
            round(max(self._times) * 1000, 3) if self._times else None,
            "" if told else self.output.first_stray,
            self._restart,
        )


def _check_memory(process: BotProcess, used: float) -> None:
    process.memory.check()
    if process.memory.overrun:
        raise BotError("memory", process.memory.overrun, used)
