"""Plays one match with a referee for cg-brutaltester's old mode (-o), and prints the result for Arena.

Such a referee starts no bots, and has no clock. It is told `###Start SEATS`, and then prints:
    ###Input SEAT         The lines up to the next command are for that bot.
    ###Output SEAT COUNT  It waits for that many lines from the bot.
    ###Error SEAT TEXT    The bot broke a rule. This usually comes on stderr.
    ###End 2 01           The seats from best to worst. Those in one word are tied.
"""

import argparse
import hashlib
import json
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from subprocess import PIPE, Popen
from threading import Thread

TEXT_PIPES = {"stdin": PIPE, "stdout": PIPE, "encoding": "utf-8", "errors": "replace", "bufsize": 1}


def start(line, **keywords):
    """Windows splits a command line itself, and shlex would drop the backslashes of its paths."""
    return Popen(line if os.name == "nt" else shlex.split(line), **TEXT_PIPES, **keywords)


class Bot:
    """Threads work its pipes, so a bot that stops reading or writing cannot hold up the match."""

    def __init__(self, command, seconds):
        self.process = start(command)
        self.seconds, self.failed, self.turns = seconds, False, 0
        self.inputs, self.outputs = Queue(), Queue(maxsize=1000)
        Thread(target=self._write, daemon=True).start()
        Thread(target=self._read, daemon=True).start()

    def _write(self):
        with suppress(OSError), self.process.stdin as pipe:
            while True:
                pipe.write(self.inputs.get())

    def _read(self):
        for line in self.process.stdout:
            self.outputs.put(line.rstrip("\n"))
        self.outputs.put(None)

    def answer(self, seat):
        """A bot that has failed answers with empty lines, so that the others can play on."""
        if self.failed:
            return ""
        try:
            if (line := self.outputs.get(timeout=self.seconds)) is not None:
                return line
            print(f"Seat {seat} has exited.", file=sys.stderr)
        except Empty:
            print(f"Seat {seat} was silent for {self.seconds:g} s.", file=sys.stderr)
        self.failed = True
        return ""


def note_error(line, bots):
    print(line, end="", file=sys.stderr)
    if line.startswith("###Error"):
        bots[int(line.split()[1])].failed = True


def relay(referee, bots, transcript):
    """Return each seat's rank."""
    listener = None
    for line in referee.stdout:
        transcript.append(line)
        match line.split():
            case ["###Input", seat]:
                listener = bots[int(seat)]
            case ["###Output", seat, count]:
                bot = bots[int(seat)]
                bot.turns += 1
                answer = "".join(f"{bot.answer(seat)}\n" for _ in range(int(count)))
                if bot.failed and sum(not each.failed for each in bots) < 2:
                    return [int(each.failed) for each in bots]
                transcript.append(answer)
                referee.stdin.write(answer)
            case ["###Error", *_]:
                note_error(line, bots)
            case ["###End", *places]:
                ranks = {int(seat): rank for rank, tied in enumerate(places) for seat in tied}
                return [ranks.get(seat, len(places)) for seat in range(len(bots))]
            case _ if listener:
                listener.inputs.put(line)
    sys.exit("The referee stopped before ###End.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--referee", required=True, help="its command line")
    parser.add_argument("--seed", type=int, help="only for a referee that knows ###Seed")
    parser.add_argument("--seconds", type=float, default=5, help="how long a bot may be silent (default 5)")
    parser.add_argument("--replay", type=Path, help="a file for all that was said")
    parser.add_argument("bots", nargs="+", help="their command lines")
    args = parser.parse_args()

    referee = start(args.referee, stderr=PIPE)
    bots, transcript = [Bot(command, args.seconds) for command in args.bots], []
    errors = Thread(target=lambda: [note_error(line, bots) for line in referee.stderr], daemon=True)
    errors.start()
    try:
        if args.seed is not None:
            print("###Seed", args.seed, file=referee.stdin)
        print("###Start", len(bots), file=referee.stdin)
        ranks = relay(referee, bots, transcript)
    finally:
        for process in (referee, *(bot.process for bot in bots)):
            process.kill()
        errors.join(timeout=1)

    text = "".join(transcript).encode()
    if args.replay:
        args.replay.write_bytes(text)
    result = {
        "ranks": ranks,
        "errors": [bot.failed for bot in bots],
        "moves": hashlib.sha256(text).hexdigest(),
        "turns": max(bot.turns for bot in bots),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
