"""Files mean the same however they were saved, and each limit is where the manual says."""

import json
import os
import threading
import time
from pathlib import Path

import pytest
from duel_tables import read_results
from harness import arena
from samples import BOT_YAML, GAMES_WITH_MAPS, POSITION, RESULTS, TOURNAMENT, open_map

from arena import InputError, Position, csv_table, make_game
from arena.config import document
from arena.config.document import Document
from arena.config.maps import load_map
from arena.config.params import parse_assignment
from arena.config.settings import BotFile
from arena.entrants.events import read_tournament
from arena.entrants.finding import parse_bot
from arena.games.map_text import MAX_LINES
from arena.registry import read_map
from arena.textfile import read_text


def write(path, text):
    """Not dedented, which would empty a row of spaces."""
    path.write_bytes(text.encode())
    return path


def read_bot_yaml(path):
    return Document.from_file(path).read(BotFile)


READERS = {
    "tournament file": (TOURNAMENT, lambda path: read_tournament(path, print)),
    "bot.yaml": (BOT_YAML, read_bot_yaml),
    "position": (POSITION, Position.load),
    "results": (RESULTS, read_results),
    # A board holds the map's hash, from which the seeds follow.
    **{
        game: (open_map(game), lambda path, game=game: load_map(game, path, None, {}))
        for game in GAMES_WITH_MAPS
    },
}


@pytest.mark.parametrize("kind", READERS)
def test_saved_another_way_it_means_the_same(tmp_path, kind):
    text, read = READERS[kind]
    plain = read(path := write(tmp_path / "file", text))
    forms = [
        *(text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        f"\ufeff{text}".replace("\n", "\r\n").encode("utf-16-be"),
        *(text.replace("\n", end).encode() for end in ("\r\n", "\r")),
        *((text[:-1] + end).encode() for end in ("", "\n\n\n", "\n  \n\t\n", "\n ")),
    ]
    if kind == "bomberman":
        forms.append(json.dumps(json.loads(text), sort_keys=True).encode())
    if kind != "tron":
        forms.append(text.replace("\n", " \t\n").encode())
    for form in forms:
        path.write_bytes(form)
        assert read(path) == plain, form


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("a\rb\r\në".encode("cp1252"), "line 3: is not UTF-8"),
        ("a\nb\n".encode("utf-16")[:-1], "line 2: is not UTF-16 text. Check this line for damage"),
        ("a\nb".encode("utf-16-le") + b"\0\xd8a\0", "line 2: is not UTF-16-LE text"),
        ("a\n".encode("utf-8-sig") + b"\xeb", "line 2: is not UTF-8 text"),
        (b"abcd\n" + "b\n".encode("utf-16-le"), "line 2: holds a zero byte"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
    ],
)
def test_damaged_text_is_refused_with_its_line(tmp_path, data, words):
    (path := tmp_path / "file").write_bytes(data)
    for fallback in (None, "cp1252")[: 1 if words.endswith("not UTF-8") else 2]:
        with pytest.raises(InputError, match=words):
            read_text(path, 1 << 20, fallback=fallback)


@pytest.mark.parametrize("name", ["Å", "ÉÈ", "Ø", "№1", "李雷", "Ólafur Þór"])
def test_short_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    for text in (f"params: {{a: {name}}}", f"player_a,player_b,score_a\n{name},{name},1\n"):
        assert read_text(write(tmp_path / "file", text), 1 << 20, fallback="cp1252") == text


@pytest.mark.posix
def test_what_is_no_file_is_refused_without_waiting(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.system.files._WRITER_WAIT_MS", 10)
    os.mkfifo(pipe := tmp_path / "pipe")
    for read, path, words in [
        (read_results, pipe, "nothing was written"),
        (read_bot_yaml, pipe, "is a pipe, not a file"),
        (read_results, Path("/dev/null"), "is a device"),
        (read_results, tmp_path, "Is a directory"),
    ]:
        with pytest.raises(InputError, match=words):
            read(path)


@pytest.mark.posix
def test_a_pipe_is_read_to_its_end_however_slow(monkeypatch):
    monkeypatch.setattr("arena.system.files._WRITER_WAIT_MS", 1)
    outlet, inlet = os.pipe()

    def feed():
        with open(inlet, "wb", buffering=0) as file:
            for piece in (b"a\n", b"b\n"):
                time.sleep(0.03)
                file.write(piece)

    threading.Thread(target=feed).start()
    with open(outlet):
        assert read_text(Path(f"/dev/fd/{outlet}"), 1 << 20) == "a\nb\n"


@pytest.mark.posix
def test_arena_rate_reads_a_pipe():
    rows = arena("rate", "/dev/stdin", "--format", "csv", input=RESULTS).stdout
    assert all(name in rows for name in ("Zoë", "007", "1.10", "no"))


def options_of(here, text):
    path = write(here / "cup.yaml", f"bots: random\n{text}")
    return read_tournament(path, print).events[0].settings.maps[0].options


def test_options_may_be_in_any_case_and_spelling(here):
    options = options_of(
        here, "game: TETRIS\noptions: {Preset: Quest, Spells: {Nuke: '3'}, MAX_TURNS: 1_000}"
    )
    assert (options["preset"], options["spells"].nuke, options["max_turns"]) == ("quest", 3, 1000)
    assert (
        options_of(here, "game: ants\noptions: {food: None, cutoff_percent: .75}")["cutoff_percent"] == 0.75
    )
    text = "options: {max_turns: 5}\ngames: {game: tron, options: {Max_Turns: 6}}"
    assert options_of(here, text)["max_turns"] == 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("  max_turns: 5\n  Max_Turns: 6", "line 5: the key 'max_turns' is repeated from line 4"),
        ("  height: 20\n  Max_Turns: 1,000", "line 5: .* max_turns cannot be '1,000'"),
        ("  max_turns: 1.000", "line 4: .* max_turns cannot be 1.0"),
        ("  spells: {nuke: 1, Nuke: 2}", "line 4: .* `Nuke`"),
    ],
)
def test_an_ambiguous_option_is_refused(here, options, words):
    with pytest.raises(InputError, match=words):
        options_of(here, f"game: tetris\noptions:\n{options}")


def test_a_bomberman_maps_keys_may_be_in_any_case_but_not_repeated(tmp_path):
    text = open_map("bomberman")
    plain = make_game("bomberman", map=write(tmp_path / "a", text)).observe(0)
    shouted = text.replace("world", "World").replace("hp", "HP")
    assert make_game("bomberman", map=write(tmp_path / "b", shouted)).observe(0) == plain
    with pytest.raises(InputError, match="'Width' twice"):
        make_game("bomberman", map=write(tmp_path / "c", text.replace('"width"', '"width": 9, "Width"')))


@pytest.mark.parametrize(
    ("game", "limit"), [("ants", 1000), ("bomberman", 500), ("pacman", 1000), ("tron", 1000)]
)
def test_the_side_of_a_map(tmp_path, game, limit):
    # Pacman's greatest takes seconds to lay out.
    assert (
        read_map(game, write(tmp_path / "a", open_map(game, 500 if game == "pacman" else limit)), None)[1]
        == 2
    )
    with pytest.raises(InputError, match=str(limit)):
        read_map(game, write(tmp_path / "b", open_map(game, limit + 1)), None)


def test_the_lines_of_a_map(tmp_path):
    text = open_map("ants")
    text = "#\n" * (MAX_LINES - text.count("\n")) + text
    assert read_map("ants", write(tmp_path / "a", text + "\n\n"), None)[1] == 2
    with pytest.raises(InputError, match="over 10,000 lines"):
        read_map("ants", write(tmp_path / "b", "#\n" + text), None)


def test_the_size_of_a_file(tmp_path):
    path = write(tmp_path / "a", "#" * (1 << 20))
    assert len(read_text(path, 1 << 20)) == 1 << 20
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_bot_yaml(write(path, "#" * (1 << 20) + "\n"))


def test_the_lines_of_a_table(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_table, "MAX_LINES", 2)
    text = "player_a,player_b,score_a,note\n" + "a,b,1,".ljust(100_000, "x")
    assert read_results(write(tmp_path / "a", text + "\n\n")) == [("a", "b", 1)]
    for more, words in (("x", "line 2: the line is longer than 100,000"), ("\na,b,1", "over 2 lines")):
        with pytest.raises(InputError, match=words):
            read_results(write(tmp_path / "a", text + more))


def test_nesting(tmp_path):
    def nested(depth):
        return "[" * depth + "1" + "]" * depth

    # The file and `params` are two levels.
    assert read_bot_yaml(write(tmp_path / "a", f"params: {{a: {nested(62)}}}")).params["a"] == json.loads(
        nested(62)
    )
    with pytest.raises(InputError, match="line 1: is nested more than 64"):
        read_bot_yaml(write(tmp_path / "a", f"params: {{a: {nested(63)}}}"))
    assert parse_assignment(f"a={nested(64)}") == ("a", json.loads(nested(64)))
    with pytest.raises(InputError, match="nested more than 64"):
        parse_assignment(f"a={nested(65)}")


@pytest.mark.parametrize(
    "params",
    [
        f"a: [{'1,' * 1000} ]]",  # the parser stops before the stray bracket
        f"a: &a {'x' * 500}, b: [{'*a,' * 30}]",
        f"a: &a {{}}, b: &b {{<<: [{'*a,' * 40}]}}, c: {{<<: [{'*b,' * 40}]}}",
    ],
    ids=["values", "long text", "merges"],
)
def test_expansion(tmp_path, monkeypatch, params):
    monkeypatch.setattr(document, "MAX_VALUES", 1000)
    monkeypatch.setattr(document, "MAX_CHARACTERS", 10_000)
    with pytest.raises(InputError, match="aliases are expanded"):
        read_bot_yaml(write(tmp_path / "a", f"params: {{{params}}}"))


def test_settings_from_python_that_share_their_parts_have_a_limit_too(monkeypatch):
    monkeypatch.setattr(document, "MAX_VALUES", 1000)
    value = [1]
    for _ in range(50):
        value = [value, value]
    with pytest.raises(InputError, match="over 1,000 values"):
        Document.from_mapping({"params": {"a": value}})


@pytest.mark.parametrize("text", ["a" * 4097, "a" + "@b" * 17])
def test_the_length_of_a_bot_on_the_command_line(tmp_path, text):
    with pytest.raises(InputError, match="over 4,096 characters or 16 @ signs"):
        parse_bot(text, "tron", tmp_path, print)
