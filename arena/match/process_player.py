"""The usual player speaks the protocol to a bot's process, and keeps that seat's clock."""

from array import array
from collections.abc import Callable
from math import floor, inf
from time import perf_counter
from typing import Any

import msgspec

from arena.errors import suggest
from arena.games.interface import Game, Json, Result
from arena.match import machine, pondering, protocol
from arena.match.metrics import MetricReader
from arena.match.output import BotOutput, as_text
from arena.match.player import SeatReport
from arena.match.pool import BotPool
from arena.match.process import BotError, BotProcess
from arena.match.replay import Move
from arena.match.spec import Fault, MatchSpec, Status

MAX_DEBUG_BYTES = 32 << 20
LARGE_ACTION_BYTES = 32 << 10
MAX_EXCESS_BYTES = 32 << 20
"""The replay keeps all actions, so in one match they may exceed `LARGE_ACTION_BYTES` by only this in all."""
_SLOW_REPLY_SECONDS = 0.01
"""Memory is measured at once after a reply this slow, since the match may end before the next measurement."""
_NAMED_PARAMS, _ADVICE_LENGTH = 5, 300
"""These limits keep a warning short, since each match stores it."""
_KEPT_INPUT_BYTES = 64 << 10
_KEPT_OUTPUT_BYTES = 4 << 10


class ProcessPlayer:
    """A caller that has no game can use `begin`, `ask` and `end` in place of the `Player` methods.

    An idle process is reused only by a player with the same `role`. With `full_bank`, no turn reduces
    the bank of the next. Without `clock`, the bot is still told its limits, so that it plays as usual.
    `on_log` is given each piece of the bot's log as it arrives.
    """

    def __init__(
        self,
        spec: MatchSpec,
        index: int,
        pool: BotPool,
        *,
        role: str = "",
        full_bank: bool = False,
        clock: bool = True,
        on_log: Callable[[bytes], None] | None = None,
    ) -> None:
        self._spec, self._index, self._pool = spec, index, pool
        self._seat = seat = spec.seats[index]
        self._pool_key = (
            spec.game,
            seat.reuse_group or seat.version,
            seat.program,
            seat.limits.memory_mb,
            role,
        )
        self._full_bank, self._on_log = full_bank, on_log
        self._turn_ms = seat.limits.turn_ms
        self._allowance = seat.limits.turn_ms / 1000 if clock else inf
        self.set_bank(seat.limits.bank_ms / 1000)
        self._times = array("d")
        self._pauses = clock and not seat.limits.ponder
        self._long_wait = pondering.SHARE * self._allowance
        self._replied_at = inf
        self._pondering: pondering.PonderGauge | None = None
        self.declared_params: dict[str, Json] | None = None
        """The bot's params with their defaults, if its `ready` gave them."""
        self._debug_bytes = self._excess_bytes = 0
        self._metrics = MetricReader(self._log)
        self._sent = b""
        self._output = BotOutput()
        self.process: BotProcess | None = None
        self.offers_reuse = self.rereads_params = False
        self.fault = None if seat.program else Fault(index, "absent", 0, seat.absence)
        self.restart_fault: Fault | None = None
        """A reused process failed to start in this way, and a new one replaced it."""

    def set_bank(self, seconds: float) -> None:
        self._bank, self.bank_ms = seconds, int(seconds * 1000 + 1e-6)
        self._turn_line = protocol.turn_template(self._turn_ms, self.bank_ms)

    def start(self, game: Game[Any]) -> None:
        self.begin(game.setup(self._index))

    def begin(self, setup: Json) -> None:
        """Send the start message to an idle process if there is one, and else to a new process."""
        seat = self._seat
        assert seat.program
        self._sent = protocol.start_line(self._spec, self._index, setup)
        if seat.reuse and (idle := self._pool.take_idle(self._pool_key)):
            try:
                self._greet(idle)
                return
            except BotError as error:
                # What the process did after its last match must not cost the bot this one.
                self._kill()
                self.restart_fault = self._make_fault(0, error.status, str(error))
                self._output = BotOutput()
        try:
            self._greet(self._pool.launch(seat.program))
        except BotError as error:
            self._fail(0, error.status, str(error))

    def _greet(self, process: BotProcess) -> None:
        self.process, self._output = process, process.output
        process.output.on_log = self._on_log
        process.memory.limit_mb = self._seat.limits.memory_mb
        reply, used = process.ask(self._sent, protocol.READY, self._seat.limits.start_ms / 1000, 0)
        if used > _SLOW_REPLY_SECONDS:
            _check_memory(process, used)
        if reply.ready is not True:
            raise BotError("protocol", f"must answer the start message with {protocol.READY.example}.")
        self.offers_reuse = self._seat.reuse and reply.reuse is True
        self.rereads_params = reply.rereads_params is True
        self.declared_params, self._pondering = reply.declared_params(), process.pondering
        if self._pauses:
            process.pause()

    def move(self, game: Game[Any]) -> Move:
        return self.ask(game.turn + 1, game.observe_json(self._index))

    def ask(self, turn: int, observation_json: bytes) -> Move:
        """Send one turn, and wait for the reply."""
        process, bank_ms = self.process, self.bank_ms
        assert process
        line = self._sent = self._turn_line % (turn, observation_json)
        gauge = process.pondering
        # A paused bot is not measured, since the CPU time of its last moments is booked only once it has stopped.
        if self._pauses:
            process.resume()
        elif (long := perf_counter() - self._replied_at > self._long_wait) or gauge.to_measure:
            gauge.end_wait(long=long)
        try:
            answer, used = process.ask(line, protocol.ANSWER, self._allowance, self._bank)
            if self._pauses:
                process.pause()
            elif gauge.to_measure:
                gauge.begin_wait()
            self._replied_at = perf_counter()
            if used > _SLOW_REPLY_SECONDS:
                _check_memory(process, used)
            if (size := len(self._output.last_reply)) > LARGE_ACTION_BYTES:
                self._count_excess(answer.action, used)
            if answer.turn is not None and answer.turn != turn:
                wrong = f"replied for turn {answer.turn!s:.20}. Send exactly one reply to each turn."
                raise BotError("protocol", wrong, used)
        except BotError as error:
            # The CPU time of a dead process cannot be read, so the wall clock stands in for it.
            used = error.used or min(perf_counter() - process.asked_at, self._allowance + self._bank)
            self._fail(turn, error.status, str(error))
            move = Move(False, None, floor(used * 1e6), bank_ms)
        else:
            debug = self._read_debug(answer, turn) if answer.debug else None
            metrics = self._metrics.read(answer.metrics, turn) if answer.metrics else None
            move = Move(True, answer.action, floor(used * 1e6), bank_ms, debug, size, metrics)
        self._times.append(used)
        if used > self._allowance and not self._full_bank:
            self.set_bank(max(0.0, self._bank - (used - self._allowance)))
        return move

    def _count_excess(self, action: Json, used: float) -> None:
        self._excess_bytes += max(0, (size := len(msgspec.json.encode(action))) - LARGE_ACTION_BYTES)
        if self._excess_bytes > MAX_EXCESS_BYTES:
            message = (
                f"sent over {MAX_EXCESS_BYTES >> 20} MiB of oversized actions in one match, the last of "
                f"{size >> 10} KiB. Send only what the rules need."
            )
            raise BotError("protocol", message, used)

    def _read_debug(self, answer: protocol.Answer, turn: int) -> protocol.Debug | None:
        self._debug_bytes += len(answer.debug)
        return (
            protocol.read_debug(answer.debug, turn, self._log)
            if self._debug_bytes <= MAX_DEBUG_BYTES
            else None
        )

    def _log(self, message: str) -> None:
        self._output.log(f"[arena] {message}\n".encode())

    def forfeit(self, turn: int, reason: str) -> None:
        self._fail(turn, "illegal", reason)

    def _fail(self, turn: int, status: Status, message: str) -> None:
        self._kill()
        if status in ("crash", "timeout") and self._seat.program:
            try:
                machine.rule_out_shortage(self._output.log_text(), self._seat.program.folder)
            except machine.ShortageError:
                self._pool.retire_idle()  # This may leave room for the next try.
                raise
            if (note := self._seat.program.start_note) and (status == "crash" or turn <= 1):
                message += f" ({note})"
        self.fault = self._make_fault(turn, status, message)

    def _kill(self) -> None:
        if self.process:
            self._pool.kill(self.process)
            self.process = None

    def _make_fault(self, turn: int, status: Status, message: str) -> Fault:
        output, replied = self._output, status in ("illegal", "protocol")
        written = as_text(output.last_reply) if replied else output.unanswered_text()
        return Fault(
            self._index,
            status,
            turn,
            self._seat.as_authored(message),
            sent=self._sent[:_KEPT_INPUT_BYTES].decode(errors="replace"),
            output=written[-_KEPT_OUTPUT_BYTES:],
            stderr=self._seat.as_authored(output.log_text())[-_KEPT_OUTPUT_BYTES:],
        )

    def leave(self, game: Game[Any], result: Result) -> None:
        if self.process:
            self.end(result, game.observe_json(self._index))

    def end(self, result: Result, observation_json: bytes) -> None:
        if self.process:
            self.process.send(protocol.end_line(result, observation_json))
            self.release()

    def release(self) -> None:
        """Give the process back to the pool, after it has been sent the end message."""
        process, self.process = self.process, None
        assert process
        if self.offers_reuse:
            self._pool.keep(process, self._pool_key)
        else:
            self._pool.retire(process)

    def report(self) -> SeatReport:
        times, output = self._times, self._output
        # A timeout's message already quotes a line that was printed in place of the reply. That line
        # must not also be reported as a harmless stray print.
        quoted = self.fault and self.fault.status == "timeout" and output.strayed_only_in_place_of_a_reply()
        return SeatReport(
            self._seat.as_authored(output.log_text()),
            round(sum(times) / len(times) * 1000, 3) if times else None,
            round(max(times) * 1000, 3) if times else None,
            "" if quoted else output.first_stray,
            self.restart_fault.message if self.restart_fault else "",
            self._warnings() or None,
            self._metrics.means(),
        )

    def _warnings(self) -> dict[str, str]:
        program, declared = self._seat.program, self.declared_params
        warnings = self._metrics.warnings_if_often(program.metric_warnings if program else {})
        if self._pondering and (text := self._pondering.warning(self._allowance)):
            warnings["pondering"] = text
        if self._metrics.warning:
            warnings["metrics"] = self._metrics.warning
        if declared is not None and not self._seat.params_checked:
            unknown = [name for name in self._seat.params if name not in declared]
            if sentences := [_describe_unknown(name, declared) for name in unknown[:_NAMED_PARAMS]]:
                warnings["params"] = " It ".join(sentences)
        return warnings


def _describe_unknown(param: str, declared: dict[str, Json]) -> str:
    advice = suggest(param, declared)[:_ADVICE_LENGTH] if declared else "It declares none."
    return f"does not declare the param {param!r:.80}, and may ignore it. {advice}"


def _check_memory(process: BotProcess, used: float) -> None:
    process.memory.check()
    if process.memory.overrun:
        raise BotError("memory", process.memory.overrun, used)
