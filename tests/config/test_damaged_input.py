"""Seeded damage to each kind of input gives a result or a clear error: never a traceback, never a hang."""

import io
import os
import re
import shutil
import signal
import zipfile
from functools import partial
from pathlib import Path
from random import Random

import msgspec
import pytest
from duel_tables import read_results
from harness import WINDOWS, write
from samples import BOT_YAML, GAMES_WITH_MAPS, POSITION, RESULTS, TOURNAMENT, open_map

from arena import InputError, make_game, play
from arena.entrants.cache import cache_folder
from arena.entrants.events import read_tournament
from arena.entrants.finding import find_entrants, parse_bot
from arena.pathnames import decode_names

EXAMPLES = int(os.environ.get("ARENA_DAMAGED_EXAMPLES", "120"))
HANG_CPU_SECONDS = 20
SCRAPS = [
    *(bytes([byte]) for byte in b" \t\n\r\0\x1a\x85\xff,;:-=@#%*&!?|<>[]{}\"'\\.0125aAm"),
    *(
        text.encode()
        for text in ("é", "½", "²", "\u0663", "\ufeff", "\u2028", "\\ud800", "\\U99999999", "\\0")
    ),
    *(
        b"null",
        b"NaN",
        b"-1",
        b"1e999",
        b"9" * 30,
        b"9" * 5000,
        b"[" * 100,
        b"<<: ",
        b"!!set ",
        b"---\n",
        b"[]",
    ),
]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = rng.randrange(len(data) + 1)
        near = slice(at, at + rng.randint(0, 3))
        words = [slice(*word.span()) for word in re.finditer(rb"[\w.]+", data)] or [near]
        lines = [slice(*line.span()) for line in re.finditer(rb".*\n", data)] or [near]
        place, content = rng.choice(
            [
                (near, rng.choice(SCRAPS)),
                (near, rng.randbytes(len(data[near]))),
                (near, b""),
                (slice(at, None), b""),
                (rng.choice(words), rng.choice(SCRAPS)),
                (rng.choice(words), data[rng.choice(words)]),
                (rng.choice(lines), data[rng.choice(lines)] * rng.randint(0, 2)),
            ]
        )
        data[place] = content
    return bytes(data)


def saved(name, data):
    Path(name).write_bytes(data)
    return Path(name)


def ignore(warning):
    pass


def enter(text):
    entrants = find_entrants(parse_bot(text, "tron", Path.cwd(), ignore), "tron", Path.cwd(), ignore)
    assert entrants
    assert msgspec.json.encode([(each.name, each.params) for each in entrants])


def tournament(data):
    assert all(
        event.entrants and event.settings.maps
        for event in read_tournament(saved("cup.yaml", data), ignore).events
    )


def bot_yaml(data):
    saved("mine/bot.yaml", data)
    enter("mine")


def results(data):
    games = read_results(saved("games.csv", data))
    assert all(
        first and second and first != second and score in (0, 0.5, 1) for first, second, score in games
    )


def board(name, data):
    game = make_game(name, map=saved("map", data))
    if seats := game.to_move():
        game.step({seat: game.sample_action(seat, Random(0)) for seat in seats})
    assert msgspec.json.encode([game.setup(0), game.observe(0), game.frame(), game.draw()])


def position(data):
    assert play("tron", ["random"], start=saved("position.json", data)).last_turn


def bot_text(data):
    # A command line holds no zero byte. The prefix keeps patterns inside the test's folder.
    enter("./" + decode_names(data.replace(b"\0", b"")).replace("..", "."))


def hand_in(data):
    shutil.rmtree(cache_folder("zips"))
    saved("in.zip", data)
    enter("in.zip")


def in_each_encoding(text):
    return [
        text.encode(encoding) for encoding in ("utf-8", "utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252")
    ]


def zipped(method):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in {"é/bot.py": "import helper\n" * 9, "é/helper.py": "", "é/data/a.txt": "a"}.items():
            archive.writestr(zipfile.ZipInfo(name), text, method)
    return buffer.getvalue()


PARSERS = {
    "tournament file": (tournament, in_each_encoding(TOURNAMENT)),
    "bot.yaml": (bot_yaml, in_each_encoding(BOT_YAML)),
    "position": (position, in_each_encoding(POSITION)),
    "results": (results, in_each_encoding(RESULTS)),
    **{f"{game} map": (partial(board, game), in_each_encoding(open_map(game))) for game in GAMES_WITH_MAPS},
    "bot on the command line": (
        bot_text,
        [b'mine/bot.py:risk=3,w=[1,{"a":"b"}],who=x', b"mi*/b?t.py:a=1.5", b"mine:a=b", b"mine@HEAD~1:a=1"],
    ),
    "zip": (
        hand_in,
        [zipped(method) for method in (0, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)],
    ),
}


@pytest.fixture
def watchdog():
    """Counts CPU time, so that a busy machine is no hang. Windows has no such timer."""
    if WINDOWS:
        yield lambda: None
        return
    before = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("it hangs"))
    yield partial(signal.setitimer, signal.ITIMER_PROF, HANG_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("kind", PARSERS)
def test_damaged_input_gives_a_result_or_a_clear_error(here, watchdog, kind):
    parse, samples = PARSERS[kind]
    write(here / "mine/bot.py", "")
    parse(samples[0])
    refusals = []
    for seed in range(EXAMPLES):
        rng = Random(seed)
        data = damaged(rng.choice(samples), rng)
        watchdog()
        try:
            parse(data)
        except InputError as error:
            refusals.append(str(error))
        except BaseException as error:
            error.add_note(f"Seed {seed} gave {data!r}")
            raise
    assert 0 < len(refusals) < EXAMPLES
    if kind not in ("bot.yaml", "bot on the command line"):  # these may name the program or param instead
        assert [
            text
            for text in refusals
            if not re.search(r"^(cup\.yaml|games\.csv|position\.json|map|ants)|in\.zip", text)
        ] == []
