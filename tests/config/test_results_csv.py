import random

import pytest

from arena.config.results_csv import read_results
from arena.errors import InputError

HEADER = "player_a,player_b,score_a\n"
PLAIN = HEADER + "Zoë,007,1\n1.10,no,0.5\nmy bot,Zoë,0\n"
GAMES = [("Zoë", "007", 1), ("1.10", "no", 0.5), ("my bot", "Zoë", 0)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "games.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_results(path)

    return read


SAME_GAMES = {
    "plain": PLAIN,
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows-1252": PLAIN.replace("0.5", "½").encode("cp1252"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "no final newline": PLAIN.rstrip(),
    "empty rows": PLAIN.replace("\n", "\n\n,,\n  \n"),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace("0.5", "0,5"),
    "quoted decimal comma": PLAIN.replace("0.5", '"0,5"'),
    "spaces": PLAIN.replace(",", " , ").replace("my bot", ' "my bot"'),
    "trailing commas": PLAIN.replace("\n", ",\n"),
    "header case": PLAIN.replace(HEADER, "Player A,PLAYER_B,Score-A\n"),
    "title": 'sep=,\nSpring; the "final\n\n' + PLAIN,
    "repeated header": PLAIN.replace("1.10", HEADER + "1.10"),
    "decomposed accent": PLAIN.replace("ë", "e\u0308", 1),
    "extra columns": (
        ',score_a,round,player_b,player_a,note\n0,1,4,007,Zoë,"two\nlines"\n'
        "1,0.5,5,no,1.10,\n2,0,5,Zoë,my bot,a;b\n"
    ),
}


@pytest.mark.parametrize("form", SAME_GAMES)
def test_saved_another_way(read, form):
    assert read(SAME_GAMES[form]) == GAMES


@pytest.mark.parametrize(
    ("points", "spellings"),
    [
        (1, ["1.0", "1,00", "1-0", "1 - 0", "1:0", "1E+00"]),
        (0.5, [".5", "0,50", "½", "1/2", "1/2-1/2", "½–½", "0.5-0.5", "5E-01"]),
        (0, ["0.0", "0-1", "0–1"]),
    ],
)
def test_score_spellings(read, points, spellings):
    text = "player_a;player_b;score_a\n" + "".join(f"a;b;{spelling}\n" for spelling in spellings)
    assert read(text) == [("a", "b", points)] * len(spellings)


@pytest.mark.parametrize(
    "score", ["2", "-1", "0.75", "0-0", "1-1", "3-1", "*", "nan", "inf", "02-Jan", "0_0"]
)
def test_anything_else_is_not_a_score(read, score):
    with pytest.raises(InputError, match=r"games\.csv, line 3: .* is not the score of one game\. Write"):
        read(f"{HEADER}a,b,1\na,b,{score}\n")


REFUSED = {
    "empty": ("", "line 1: has no header"),
    "no header": ("a,b,1\n", "line 1: has no header"),
    "no games": (HEADER, "has no games"),
    "missing column": ("Title\nplayer_a,player_b,result\n", "line 2: the header lacks score_a"),
    "column twice": ("player_a,player_b,score_a,Score A\n", "line 1: two columns are named score_a"),
    "game above the header": ("a,b,1\n" + PLAIN, "line 1: this game stands above the header"),
    "missing name": (HEADER + "\na,,1\n", "line 3: player_b is missing"),
    "other delimiter": (HEADER + "a;b;1\n", "line 2: player_b is missing.*separate the cells with ','"),
    "bare decimal comma": (HEADER + "a,b,0,5\n", "line 2: 0,5 may be a draw"),
    "the same, unnamed column": ("player_a,player_b,score_a,\na,b,0,5\n", "line 2: 0,5 may be"),
    "the same, empty note": ("player_a,player_b,score_a,note\na,b,0,5,\n", "line 2: 0,5 may be"),
    "the same, notes left off": ("player_a,player_b,score_a,note\na,b,0,5\na,b,1\n", "line 2: 0,5 may be"),
    "comma in a name": (HEADER + "Smith, Jo,1,0\n", "line 2: the row has 4 cells and the header 3"),
    "open quote": ('player_a,player_b,score_a,note\na,b,1,"odd\nb,c,0,\n', "line 2: a quoted cell runs on"),
    "self-play": (HEADER + "a,a,1\n", "line 2: 'a' plays itself"),
    "letter case": (HEADER + "Ann,b,1\nb,ann,1\n", "line 3: 'ann' differs from 'Ann' on line 2"),
    "invisible letter": (HEADER + "a,b,1\nb,a\u200b,1\n", "line 3: .* differs from 'a'"),
    "unreadable name": (HEADER.encode() + b"a\x81,b,1\n", "line 2: the name .* unprintable"),
    "huge cell": (HEADER + "a" * 200_000 + ",b,1\n", "line 2: a cell is longer"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_line_and_cause(read, case):
    content, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(content)


def test_damaged_input_gives_games_or_an_input_error(read):
    rng = random.Random(8)
    samples = [sample.encode() if isinstance(sample, str) else sample for sample in SAME_GAMES.values()]
    accepted, refusals = 0, []
    for _ in range(600):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randint(0, 3)] = rng.choices(
                b',;\t"\n\r -/.015e\x00\x85\xff', k=rng.randint(0, 3)
            )
        try:
            games = read(bytes(data))
        except InputError as error:
            refusals.append(str(error))
        else:
            accepted += 1
            assert all(a and b and a != b and score in (0, 0.5, 1) for a, b, score in games)
    assert accepted > 30
    assert len(refusals) > 30
    assert all("games.csv" in message for message in refusals)
