import pytest
from duel_tables import read_results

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
    "files joined, each with a mark": PLAIN.replace("1.10", '\ufeff"Player A",player_b,score_a,note\n1.10'),
    "german excel": (
        "sep=;\r\nTurnier März;;;\r\n;;;\r\nPlayer_A;Player_B;Score_A;Notiz\r\n"
        'Zoë;007;1,00;„Groß“\r\n1.10;no;½-½;"a;""b"""\r\nmy bot;Zoë;0,00;\r\n;;;\r\n'
    ).encode("cp1252"),
    "headings with line breaks": (
        'id,"Round\nno.","Player\nA",player_b,score_a,"Note\n(if any)"\n'
        "1,1,Zoë,007,1,\n2,1,1.10,no,0.5,\n3,2,my bot,Zoë,0,\n"
    ),
    "a loss in round 5": "player_a,player_b,score_a,round\nZoë,007,1,4\n1.10,no,½,5\nmy bot,Zoë,0,5\n",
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
        (1, ["1.0", "1,00", "1-0", "1 - 0", "1:0", "01:00", "1E+00", "'1-0", '="1-0"']),
        (0.5, [".5", "0,50", "½", "1/2", "1/2-1/2", "½–½", "0.5-0.5", "5E-01"]),
        (0, ["0.0", "0-1", "0–1", "0\u20141"]),
    ],
)
def test_score_spellings(read, points, spellings):
    text = "player_a;player_b;score_a\n" + "".join(f"a;b;{spelling}\n" for spelling in spellings)
    assert read(text) == [("a", "b", points)] * len(spellings)


@pytest.mark.parametrize(
    "score", ["2", "-1", "0.75", "0-0", "1-1", "3-1", "*", "nan", "inf", "TRUE", "'", "0_0"]
)
def test_anything_else_is_not_a_score(read, score):
    with pytest.raises(InputError, match=r"games\.csv, line 3: .* is not the score of one game\. Write"):
        read(f"{HEADER}a,b,1\na,b,{score}\n")


@pytest.mark.parametrize(
    "date",
    ["2-Jan", "01-Feb", "Jan-00", "01. Feb", "Jan 00", "01/02/26", "01.02.2026", "2026-01-02", "36526"],
)
def test_a_score_that_became_a_date_is_not_guessed(read, date):
    with pytest.raises(
        InputError, match=r"line 2: .* is not the score of one game.* may turn those into dates"
    ):
        read(f"{HEADER}a,b,{date}\n")


@pytest.mark.parametrize("name", ["#N/A", "#NV", "#NAME?", "#BEZUG!", "Err:502", "#####", "?", "?? ??"])
def test_a_lost_name_is_no_player(read, name):
    with pytest.raises(InputError, match=r"line 2: the name .* may stand for several players"):
        read(f"{HEADER}a,{name},1\n")


@pytest.mark.parametrize(
    ("name", "twin"),
    [("Zoë", "ZoÃ«"), ("O'Neil", "O\u2019Neil"), ("a - b", "a – b"), ("007", "'007"), ("ann", '\t"ann"')],
)
def test_one_name_in_two_spellings_is_not_two_players(read, name, twin):
    with pytest.raises(InputError, match=r"line 3: .* differs from .* on line 2"):
        read(f"{HEADER}{name},x,1\nx,{twin},1\n")


def test_names_that_only_look_odd_stay(read):
    text = "score_a,player_a,player_b\n0,5,#1\n1,bot,bot'\n1,1.1,1.10\n1,who?,NA\n"
    assert read(text) == [("5", "#1", 0), ("bot", "bot'", 1), ("1.1", "1.10", 1), ("who?", "NA", 1)]


REFUSED = {
    "empty": ("", "line 1: the header lacks player_a"),
    "no header": ("a,b,1\n", "line 1: the header lacks player_a"),
    "no games": (HEADER, "has no games"),
    "missing column": ("Title\nplayer_a,player_b,result\n", "line 2: the header lacks score_a"),
    "column twice": (
        "player_a,player_b,score_a,Score A\n",
        "line 1: the header has two columns named score_a",
    ),
    "game above the header": (
        "a,b,1\n" + PLAIN,
        "line 1: the result 'a,b,1' stands above the header on line 2",
    ),
    "missing name": (HEADER + "\na,,1\n", "line 3: player_b is missing"),
    "other delimiter": (HEADER + "a;b;1\n", "line 2: player_b is missing.*separate the cells with ','"),
    "bare decimal comma": (HEADER + "a,b,0,5\n", "line 2: 'a,b,0,5' has more cells .* quotation marks"),
    "the same, unnamed column": ("player_a,player_b,score_a,\na,b,0,5\n", "line 2: 0,5 may be"),
    "the same, empty note": ("player_a,player_b,score_a,note\na,b,0,5,\n", "line 2: 0,5 may be"),
    "the same, notes left off": ("player_a,player_b,score_a,note\na,b,0,5\na,b,1\n", "line 2: 0,5 may be"),
    "comma in a name": (HEADER + "Smith, Jo,1,0\n", "line 2: 'Smith,Jo,1,0' has more cells than the header"),
    "open quote": (
        'player_a,player_b,score_a,note\na,b,1,"odd\nb,c,0,\n',
        "line 3: .* inside a quoted cell of line 2",
    ),
    "self-play": (HEADER + "a,a,1\n", "line 2: 'a' plays itself"),
    "letter case": (HEADER + "Ann,b,1\nb,ann,1\n", "line 3: 'ann' differs from 'Ann' on line 2"),
    "invisible letter": (HEADER + "a,b,1\nb,a\u200b,1\n", "line 3: .* differs from 'a'"),
    "unprintable name": (HEADER + "a\x1b,b,1\n", "line 2: the name .* unprintable"),
    "neither encoding": (HEADER.encode() + b"\xeb,b,1\na\x81,b,1\n", "line 3: is not UTF-8"),
    "two encodings": (PLAIN.encode() + "Zoë,no,1\n".encode("cp1252"), "line 5: is not UTF-8 text"),
    "huge cell": (HEADER + 'a,b,1,"' + ("x" * 999 + "\n") * 200, "line 2: field larger .* never closed"),
    "total": (PLAIN + "Total,,1.5\n", "line 5: player_b is missing.*a total"),
    "header in another order": (
        PLAIN + "player_b,player_a,score_a\na,b,1\n",
        "line 5: 'score_a' is not the score",
    ),
    "open quote in the header": (
        'player_a,player_b,score_a,"note\na,b,1,"x"\nb,c,1\n',
        "line 2: .* inside a quoted cell of line 1",
    ),
    "0,5 before the names": ("score_a,player_a,player_b,note\n1,a,b\n0,5,a,b\n", "line 3: 0,5 may be"),
    "0,5 among notes": ("player_a,player_b,score_a,note\na,b,1,good\na,b,0,5\n", "line 3: 0,5 may be"),
    "0,5 among 1,0": ("player_a,player_b,score_a,note\na,b,1,0\na,b,0,5\n", "line 3: 0,5 may be"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_line_and_cause(read, case):
    content, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(content)


def test_points_do_not_pass_for_results(read):
    table = "player_a,player_b,score_a,score_b\na,b,0.5,1/2\na,b,0,1\na,b,1,\n"
    assert [game[2] for game in read(table)] == [0.5, 0, 1]
    with pytest.raises(InputError, match="line 5: score_a is '1', but score_b is '3'"):
        read(table + "a,b,1,3\n")
