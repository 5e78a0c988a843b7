"""`arena regress` with real bots. In a race each bot lasts a set number of turns, so results are by design."""

import html
import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import console
import pytest
from harness import ARENA, CORRIDORS, WINDOWS, arena, processes_under, wait_until, write, write_bot
from markdown_it import MarkdownIt
from portable import SCRIPT, VENV_PYTHON, site_packages, write_script
from repos import commit, git, init
from toolbox import need

import arena as api
from arena.system import commands
from arena.views.html.report import PageContext
from arena.views.html.site import Site

RACER = """\
if turn > 1 + lasts:
    reply["action"] = dict(zip("NESW", "SWNE"))[last]
last = reply["action"]
"""


def racer(path, lasts, turn=""):
    """A bot that turns back into its own trail after one step and `lasts` more, an expression."""
    return write_bot(path, start=f"lasts = {lasts}", turn=RACER + turn)


def regress(*arguments, expect=0, workers=1):
    done = arena("regress", *arguments, "--json", "verdict.json", "--workers", workers, expect=expect)
    with open("verdict.json", encoding="utf-8") as file:
        return json.load(file), done


def duel(new="new.py", against="old.py", **keywords):
    """One worker is the default, since starting it and its bots is most of the cost."""
    options = {"max_turns": 6} | keywords.pop("options", {})
    defaults = {"seed": 1, "workers": 1, "progress": False}
    return api.regress("tron", new, against, options=options, **defaults | keywords)


def both_modes(**keywords):
    results = [duel(mode=mode, **keywords) for mode in ("non-regression", "improvement")]
    return [(each.verdict, each.pairs) for each in results], results[0].baselines[0]


def test_identical_play(here):
    racer(here / "new.py", "3  # reworded")
    racer(here / "old.py", "3")
    verdicts, baseline = both_modes()
    assert verdicts == [("PASS", 33), ("FAIL", 33)]
    assert "identical play" in baseline.message


def test_all_draws(here):
    write_bot(here / "new.py", start="dice.random()")
    write_bot(here / "old.py")
    verdicts, baseline = both_modes(options={"max_turns": 1})
    assert verdicts == [("PASS", 33), ("FAIL", 33)]
    assert baseline.draws == 66
    assert "does not separate the bots" in baseline.message


def test_all_wins(here):
    racer(here / "new.py", 9)
    racer(here / "old.py", 0)
    verdicts, baseline = both_modes()
    assert verdicts == [("PASS", 33), ("PASS", 36)]
    assert (baseline.elo, baseline.elo_high) == (None, None)
    assert baseline.elo_low > 400
    assert "lower bound only" in baseline.message


def test_all_losses(here):
    new = write_script(
        here / "new",
        """read line; echo '{"ready": true}'; read line; exit 1""",
        'python -S -c "input(); print(\'{\\"ready\\": true}\'); input(); exit(1)"',
    )
    racer(here / "old.py", 9)
    verdicts, baseline = both_modes(new=new.name)
    assert verdicts == [("FAIL", 36), ("FAIL", 33)]
    assert (baseline.elo, baseline.elo_low) == (None, None)
    assert "72 crashes" in baseline.message
    assert "upper bound only" in baseline.message


def test_repeats_on_a_fixed_map(here):
    write(here / "map.txt", CORRIDORS)
    racer(here / "new.py", 9)
    racer(here / "old.py", 2)
    verdicts, baseline = both_modes(map="map.txt")
    assert verdicts == [("INCONCLUSIVE", 21)] * 2
    assert "2 distinct games have a score of 100.0%" in baseline.message
    assert "vary the start" in baseline.message


def test_identical_versions_end_at_once(here):
    racer(init(here) / "mine.py", 3)
    commit(here, "First")
    result, done = regress("tron", "mine.py")
    assert (result["verdict"], result["pairs"], result["against"]) == ("PASS", 0, "mine.py@HEAD")
    assert "identical" in done.stdout
    assert regress("tron", "mine.py", "--mode", "improvement", expect=1)[0]["pairs"] == 0
    assert git(here, "status", "--porcelain") == "?? verdict.json"


def noisy_pair(here, turn=""):
    racer(here / "new.py", "dice.randrange(3)", turn)
    racer(here / "old.py", "dice.randrange(5)")
    return ["tron", "new.py", "--against", "old.py", "--width", "quick", "--seed", "1"]


def untimed(result):
    for baseline in result["baselines"]:
        for side in ("new", "old"):
            del baseline[side]["mean_ms"], baseline[side]["max_ms"]
    return result


def test_workers_and_interruptions_change_nothing(here):
    # Losses are slow, so that pairs finish out of order.
    pause = f"if not lasts:\n    time.sleep(0.02)\n    note({str(here / 'log')!r}, 'lost')"
    command = noisy_pair(here, pause)
    stopped = subprocess.Popen(
        [*ARENA, "regress", *command, "--out", "stopped"], stderr=subprocess.PIPE, **console.OWN_CONSOLE
    )
    wait_until(lambda: (here / "log").exists() and len((here / "log").read_text("utf-8").split()) > 4)
    console.interrupt(stopped.pid) if WINDOWS else stopped.send_signal(signal.SIGINT)
    assert b"Run again" in stopped.communicate()[1]
    assert (stopped.returncode, processes_under(here)) == (130, [])

    resumed, done = regress(*command, "--out", "stopped", workers=2, expect=1)
    assert "reused 0" not in done.stderr
    single, _ = regress(*command, "--out", "single", workers=1, expect=1)
    several, _ = regress(*command, "--out", "several", workers=5, expect=1)
    assert untimed(resumed) == untimed(single) == untimed(several)
    assert len(api.load("several").matches()) == 4 * single["pairs"]
    assert "Played 0 matches" in regress(*command, "--out", "several", expect=1)[1].stderr


def test_a_fail_lists_lost_seeds_with_commands_that_show_them(here):
    command = noisy_pair(here)
    result, done = regress(
        *command, "--option", "max_turns=9", "--turn-ms", 900, "--junit", "ci/j.xml", expect=1
    )
    (baseline,) = result["baselines"]
    assert result["elo_low"] < result["elo"] < result["elo_high"] < 0
    assert result["llr"] <= baseline["llr_lower"]
    assert len(baseline["lost"]) == baseline["counts"][0] > 0
    loss = baseline["lost"][0]
    assert loss["command"] in done.stdout
    assert "--option max_turns=9 --turn-ms 900" in loss["command"]
    shown = arena(*commands.split(loss["command"])[1:]).stdout.replace("|", " ")  # Tables may be in ASCII.
    assert f"after {loss['turns']} turns" in shown
    assert [line.split()[2] for line in shown.splitlines() if line.split()[1:2] == ["new"]][:1] == ["2"]
    failure = ElementTree.parse("ci/j.xml").find("testsuite/testcase/failure")
    assert loss["command"] in failure.text


def test_each_edit_meets_fresh_maps_unless_the_seed_is_given(here):
    racer(here / "old.py", 1)
    seeds = []
    for lasts, seed in [(2, None), (2, None), (3, None), (2, 7), (3, 7)]:
        racer(here / "new.py", lasts)
        duel(max_pairs=2, seed=seed, out="out")
        seeds.append(set(api.load("out").matches().seed))
    assert seeds[0] == seeds[1]
    assert not seeds[0] & seeds[2]
    assert seeds[3] == seeds[4]


def test_limits_are_inconclusive_and_a_rerun_goes_on(here):
    command = noisy_pair(here)
    result, _ = regress(*command, "--max-pairs", 5, "--junit", "j.xml", workers=2, expect=3)
    assert (result["pairs"], result["baselines"][0]["reason"]) == (5, "max pairs")
    assert ElementTree.parse("j.xml").getroot().get("errors") == "1"
    assert "Played 4 matches and reused 10" in regress(*command, "--max-pairs", 7, expect=3)[1].stderr

    racer(here / "new.py", 9, "time.sleep(600)")
    result, _ = regress(*command, "--max-time", "0.5s", "--turn-ms", 600_000, workers=2, expect=3)
    assert (result["pairs"], result["baselines"][0]["reason"]) == (0, "max time")
    assert processes_under(here) == []


def test_any_baseline_can_fail_a_version(here):
    for name, lasts in [("new.py", 1), ("weak.py", 0), ("strong.py", 9)]:
        racer(here / name, lasts)
    result = duel(against=["weak.py", "strong.py", "new.py"], width="quick", workers=2)
    assert [each.verdict for each in result.baselines] == ["PASS", "FAIL", "PASS"]
    assert (result.verdict, result.against, bool(result)) == ("FAIL", "strong.py", False)
    assert result.baselines[0].pairs < result.pairs  # each has its own stop
    assert result.baselines[0].llr_lower == pytest.approx(-4.043, abs=1e-3)


def test_a_tag_pattern_gives_baselines_and_commands_outlive_head(here):
    init(here)
    for number in (1, 2):
        racer(here / "mine.py", number)
        head = commit(here, "Edit", tag=f"v{number}")
    racer(here / "mine.py", 0)
    result = duel("mine.py", ["mine.py@v*:x=1", "mine.py@HEAD"], max_pairs=1)
    assert [each.against for each in result.baselines] == ["mine.py@v1:x=1", "mine.py@v2:x=1", "mine.py@HEAD"]
    assert f"mine.py@{head[:12]} " in result.baselines[2].lost[0].command


def test_a_rare_new_fault_is_reported_after_a_pass(here):
    crash = "if turn == 1 and dice.random() < 0.05:\n    raise {}('<b>\\x07')"
    write_bot(here / "new.py", turn=crash.format("KeyError"))
    racer(here / "old.py", 1, crash.format("ValueError"))
    result, done = regress("tron", "new.py", "--against", "old.py", "--seed", 1, "--junit", "j.xml")
    (fault,) = result["baselines"][0]["new_faults"]
    assert fault["count"] == result["baselines"][0]["new"]["faults"]["crash"]
    assert "only the new version has" in done.stdout
    assert "KeyError" in arena(*commands.split(fault["command"])[1:]).stdout
    assert "KeyError: '<b>" in ElementTree.parse("j.xml").find("testsuite/testcase/system-out").text


def test_with_more_seats_the_two_swap_and_the_fillers_stay(here):
    racer(here / "new.py", 9)
    racer(here / "old.py", 0)
    result = duel(seats=4, filler="random", max_pairs=6, out="out")
    assert (result.pairs, result.baselines[0].losses) == (6, 0)
    assert result.baselines[0].wins > 10
    swap, places = {"new.py": "old.py", "old.py": "new.py", "random": "random"}, set()
    for _, rows in api.load("out").matches().groupby("seed"):
        first, second = (list(match.bot) for _, match in rows.groupby("match"))
        assert [swap[bot] for bot in first] == second
        assert first.count("random") == 2
        places.add(tuple(bot == "random" for bot in first))
    assert len(places) > 1


def test_solo_games_compare_scores_on_one_seed(here):
    result = api.regress(
        "tetris", "random", "baseline", seats=1, width="quick", options={"max_turns": 15}, workers=1
    )
    (baseline,) = result.baselines
    assert result.verdict == "FAIL"
    assert baseline.losses + baseline.draws + baseline.wins == result.pairs
    assert baseline.lost[0].command.startswith("arena play tetris random --seed")


def test_two_settings_of_one_bot(here):
    racer(here / "mine.py", "params.get('lasts', 9)")
    result = duel("mine.py:lasts=0", "mine.py", width="quick")
    assert (result.verdict, result.bot, result.against) == ("FAIL", "mine.py:lasts=0", "mine.py")


def test_bisection_finds_a_weakening_in_a_helper_and_skips_broken_commits(here):
    need("sh")  # `git bisect` is a script.
    init(here)
    write_bot(here / "mine.py", top="import helper", start="lasts = helper.LASTS", turn=RACER)
    commits = []
    for number in range(8):
        write(here / "helper.py", f"LASTS = {3 if number < 5 else 0}  # {number}\n")
        if number == 3:
            (here / "mine.py").rename(here / "away.py")
        elif number == 4:
            (here / "away.py").rename(here / "mine.py")
        commits.append(commit(here, f"Step {number}", tag=f"v{number}"))
    git(here, "bisect", "start", "v7", "v0")
    arguments = ["tron", "mine.py", "--against", "mine.py@v0", "--width=quick", "--workers=1", "--bisect"]
    assert f"{commits[5]} is the first bad commit" in git(
        here, "bisect", "run", *ARENA, "regress", *arguments
    )
    assert f"git bisect skip {commits[3]}" in git(here, "bisect", "log")


@pytest.mark.parametrize(
    ("arguments", "plain"),
    [
        (["unbuildable"], 2),
        ([f"unstartable{SCRIPT}", "--width", "quick"], 1),
        (["old.py:x=1", "--max-pairs", 1], 3),
        (["old.py", "--no-such-flag"], 2),
    ],
)
def test_what_cannot_be_judged_is_skipped_in_a_bisection(here, arguments, plain):
    write(here / "unbuildable/bot.yaml", "build: python -c exit(1)\ncommand: ./bot\n")
    write_script(here / "unstartable", "exit 1", "exit 1")
    racer(here / "old.py", 1)
    command = ["regress", "tron", *arguments, "--against", "old.py", "--workers", 1]
    arena(*command, expect=plain)
    assert arena(*command, "--bisect", expect=125).returncode


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"new": "champion", "against": None}, "--against"),
        ({"mode": "better"}, "improvement or non-regression"),
        ({"max_time": "soon"}, "like 10m"),
        ({"max_time": 0}, "above 0"),
        ({"max_pairs": 0}, "from 1"),
        ({"map": "nowhere.txt"}, "no map"),
        ({"new": "*.py"}, "matches 2 bots"),
        ({"seats": 99}, "seats"),
        ({"elo0": 5}, "--elo1 at least"),
        ({"elo1": 5000}, "a number from -1,000 to 1,000"),
        ({"elo0": float("nan")}, "finite"),
        ({"elo0": -50, "mode": "improvement"}, "an equal bot passes"),
        ({"alpha": 0}, "a number from 0.0001"),
        ({"beta": 5}, "to 0.4"),
        ({"opponent": [f"old.py:x={number}" for number in range(101)]}, "over 100 opponents"),
    ],
)
def test_bad_input(here, keywords, message):
    racer(here / "new.py", 1)
    racer(here / "old.py", 2)
    with pytest.raises(api.InputError, match=message):
        duel(**keywords)
    assert not (here / "results").exists()


def test_only_the_new_versions_failure_to_start_is_a_verdict_and_fresh_forgets_faults(here):
    for name in ("new", "old"):
        gate = f"test -e {here}/{name}-fixed || exit 1\nexec python {here}/racer.py"
        write_script(
            here / name, gate, f'if not exist "{here / name}-fixed" exit 1\npython "{here / "racer.py"}"'
        )
    racer(here / "racer.py", 1)

    def outcome(**keywords):
        result = duel(f"new{SCRIPT}", f"old{SCRIPT}", width="quick", **keywords)
        return result.verdict, result.baselines[0].reason

    assert outcome() == ("INCONCLUSIVE", "both faulted")
    write(here / "old-fixed", "")
    assert outcome() == ("INCONCLUSIVE", "both faulted")
    assert outcome(fresh=True, max_pairs=2) == ("FAIL", "never started")


def test_an_old_version_that_cannot_play_is_named_with_its_cause_everywhere(here, command):
    racer(here / "new.py", 9), racer(here / "weak.py", 0)
    write(here / "lacking.py", "import not_installed")
    write(here / "unbuilt/bot.yaml", "build: python -c exit(1)\ncommand: ./bot\n")
    against = [f"--against={name}" for name in ("weak.py", "lacking.py", "unbuilt")]
    files = ["--json=v.json", "--junit=v.xml", "--markdown=v.md", "--out=out", "--filler=random"]
    text = command("regress", "tron", "new.py", *against, "--elo1=200", "--elo0=0", *files, expect=3)
    result = json.loads((here / "v.json").read_text("utf-8"))
    assert (result["mode"], result["elo_low"]) == ("improvement", None)
    assert [(each["verdict"], each["reason"], each["pairs"]) for each in result["baselines"]] == [
        ("PASS", "upper bound", 8),
        *[("INCONCLUSIVE", "old faulted", 8)] * 2,
    ]
    for output in (
        text,
        *((here / name).read_text("utf-8") for name in ("v.json", "v.xml", "v.md", "out/report.html")),
    ):
        for words in ("The old version cannot play", "not_installed", "its build", "use --opponent"):
            assert words in output
    assert "not_installed" not in Site(here / "out", private=False).index(PageContext())


def test_no_pass_rests_on_weights_that_git_ignores(here):
    write(init(here) / ".gitignore", "weights.txt")
    write(here / "bot/weights.txt", "3")
    racer(here / "bot/bot.py", "int(open('weights.txt').read())")
    commit(here, "First")

    def outcome(**keywords):
        result = duel("bot", None, elo0=-200, **keywords)
        assert "takes bot/weights.txt from the working tree" in result.warnings[0]
        return result.verdict, result.baselines[0].reason

    assert outcome() == ("INCONCLUSIVE", "borrowed")
    racer(here / "bot/bot.py", "int(open('weights.txt').read())  # reworded")
    assert outcome() == ("INCONCLUSIVE", "borrowed")
    racer(here / "bot/bot.py", "int(open('weights.txt').read()) + 1")
    assert outcome() == ("PASS", "upper bound")
    assert "both play with today's bot/weights.txt" in duel("bot", None, elo0=-200).warnings[-1]
    racer(here / "other.py", 9)
    assert (
        "old version alone uses bot/weights.txt"
        in duel("other.py", "bot@HEAD", elo0=-200).baselines[0].message
    )


def test_an_unchanged_bot_passes_beside_its_logs_and_files_that_it_does_not_use(here):
    write(init(here) / ".gitignore", "*.txt\n*.md\n*.bin")
    source = "open('trace.txt', 'w'); open('debug.log', 'a')\nif turn > 99: open('endgames.bin')"
    write_bot(here / "bot/bot.py", turn=source)
    commit(here, "First")
    for name in ("trace.txt", "notes.md"):
        write(here / "bot" / name, "new")
    result = duel("bot", None)
    assert (result.verdict, result.baselines[0].reason, result.pairs) == ("PASS", "identical", 0)
    write(here / "bot/debug.log", "untracked")
    assert duel("bot", None, elo0=-200)
    write(here / "bot/endgames.bin", "new")
    assert "can differ only in bot/endgames.bin," in duel("bot", None, elo0=-200).baselines[0].message


def test_no_pass_rests_on_an_editable_install_that_has_changed(here):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", here / "env"], check=True)
    write(site_packages(here / "env") / "mine.pth", str(here / "src"))
    write(init(here) / ".gitignore", "env")
    write(here / "bot/bot.yaml", f"python: ../env/{VENV_PYTHON}")
    racer(here / "bot/bot.py", "__import__('style').LASTS")
    for lasts in (3, 1):
        write(here / "src/style.py", f"LASTS = {lasts}")
        commit(here, "Edit", tag=f"v{lasts}")
    assert duel("bot", "bot@v1")
    (both,) = duel("bot", ["bot@v1", "bot@v3"]).baselines
    assert (both.verdict, both.against, "src/style.py" in both.message) == ("INCONCLUSIVE", "bot@v3", True)
    for lasts, verdict in [(2, "INCONCLUSIVE"), (0, "FAIL")]:
        racer(here / "bot/bot.py", lasts)
        assert duel("bot", "bot@v3", elo0=-200).verdict == verdict


@pytest.mark.parametrize("way", ["spelled", "joined", "env", "inherited", "seen only in play"])
def test_no_pass_rests_on_a_changed_file_at_a_full_path(here, monkeypatch, way):
    monkeypatch.setenv("MODEL", str(here / "models/net.txt"))
    lasts = {
        "spelled": f"int(open(r'{here}/models/net.txt').read())",
        "joined": f"int(open(os.path.join(r'{here}', 'models', 'net' + '.txt')).read())",
        "env": "__import__('style').LASTS",
        "inherited": "int(open(os.environ['MODEL']).read())",
        "seen only in play": "int(open(os.environ['model'.upper()]).read())",
    }[way]
    write(init(here) / "bot/bot.yaml", f"env: {{PYTHONPATH: {here}/lib}}")
    racer(here / "bot/bot.py", lasts)
    write(here / "models/net.txt", "3"), write(here / "lib/style.py", "LASTS = 3")
    commit(here, "First")
    assert duel("bot", None)
    write(here / "models/net.txt", "0"), write(here / "lib/style.py", "LASTS = 0")
    if way == "seen only in play":
        racer(here / "bot/bot.py", f"{lasts} + 1")
    (test,) = duel("bot", None, elo0=-200).baselines
    assert (test.verdict, test.reason) == ("INCONCLUSIVE", "borrowed")
    assert ("lib/style.py" if way == "env" else "models/net.txt") in test.message


@pytest.mark.parametrize(
    ("new", "old", "verdict"), [(0.3, 0, "FAIL"), (0.6, 0.1, "FAIL"), (0.2, 0.2, "INCONCLUSIVE")]
)
def test_a_new_or_far_commoner_fault_fails_on_request(here, new, old, verdict):
    write_bot(here / "mine.py", turn="assert turn > 1 or dice.random() >= params['risk']")
    bots = f"mine.py:risk={new}", f"mine.py:risk={old},old=1"
    assert duel(*bots, width="fine", max_pairs=30).verdict == "INCONCLUSIVE"
    assert duel(*bots, width="fine", max_pairs=30, fail_on_new_fault=True).verdict == verdict


def test_versions_are_compared_by_their_results_against_a_pool(here):
    racer(here / "new.py", "9 if params['sound'] else 0")
    racer(here / "old.py", 2), racer(here / "rival.py", "dice.randrange(4)")
    pool = ["rival.py", "old.py"]
    result = duel("new.py:sound=0", opponent=pool, elo0=-150, out="out", workers=2)
    (test,) = result.baselines
    assert (test.verdict, len(test.counts), test.wins + test.draws + test.losses) == (
        "FAIL",
        9,
        2 * test.pairs,
    )
    assert [each.bot for each in test.opponents] == ["rival.py", "old.py (opponent)"]
    assert (test.opponents[1].new_score, test.opponents[1].old_score) == (0, 0.5)
    assert test.lost[0].command.count("new.py") == 1
    matches = api.load("out").matches().groupby("bot").match.nunique()
    assert matches["new.py:sound=0"] == matches["old.py"] == 2 * test.pairs
    assert "Score against each opponent" in (here / "out/report.html").read_text("utf-8")
    assert duel("new.py:sound=1", opponent=pool, elo0=0, elo1=150)


def test_matches_follow_the_bots_content_and_keep_their_sides_when_labels_swap(here, capsys):
    def run(new, old):
        result = api.regress("tron", new, old, seats=3, filler=old, max_pairs=3, out="out", workers=1)
        rows = api.load("out").matches()
        assert set(rows[rows.bot == new].version) == {result.baselines[0].new.version}
        return result.baselines[0], set(rows.match), "Played 0 matches" in capsys.readouterr().err

    racer(here / "a/bot.py", 3), racer(here / "b/bot.py", 0)
    first, ids, _ = run("a", "b")
    for source, target in ("ac", "ba", "cb"):
        (here / source).rename(here / target)
    second, same_ids, reused = run("b", "a")
    assert (same_ids, reused) == (ids, True)
    assert (second.seed, second.wins, second.losses) == (first.seed, first.wins, 0)
    assert first.wins > 0


def test_a_test_whose_ids_hold_names_is_resumed(here, monkeypatch, capsys):
    racer(here / "new.py", 3), racer(here / "old.py", 0)
    with monkeypatch.context() as patch:
        patch.setattr("arena.api.regress._RegressionRun._resumes_with_names", lambda *_: True)
        duel(max_pairs=2)
    duel(max_pairs=3, progress=True)
    assert "Played 2 matches and reused 4" in capsys.readouterr().err


def test_markdown_keeps_names_as_text_and_adds_to_a_step_summary(here, command, monkeypatch):
    name = "&amp;`` _a_ [b](c) x@v1.0.py" if WINDOWS else "<img src=x>|`` *a* [b](c) x@v1.0.py"
    racer(here / name, 1)
    summary = write(here / "step_summary_1", "Earlier\n\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    for _ in range(2):
        command("regress", "tron", name, "--against", name, "--markdown", summary)
    page = MarkdownIt().enable("table").render(summary.read_text("utf-8"))
    assert (page.count("<table>"), page.count("<td"), page.startswith("<p>Earlier")) == (2, 12, True)
    assert page.count(f"<code>{html.escape(name)}") == 6


def test_a_second_crash_of_the_same_class_is_new(here):
    shared = "if seat == 0:\n    [][dice.randrange(99)]\n"
    write_bot(here / "old.py", turn=shared)
    write_bot(here / "new.py", turn=f"# moved down\n{shared}''[1]")
    (fault,) = duel(max_pairs=2).baselines[0].new_faults
    assert (fault.count, "string index" in fault.message) == (2, True)


def test_nothing_of_the_users_is_overwritten_and_no_old_verdict_stays(here):
    racer(init(here) / "mine.py", 1)
    commit(here, "First", tag="v1")
    assert (
        "one test serves"
        in regress("tron", "mine.py", "--against", "mine.py@v1", "--against", "mine.py@HEAD")[1].stderr
    )
    assert (
        "mine.py@v1"
        in arena("regress", "tron", "mine.py", "--against", "v1", "--json", "verdict.json", expect=2).stderr
    )
    assert "overwritten" in arena("play", "tron", "--html", "mine.py", "random", expect=2).stderr
    assert git(here, "status", "--porcelain") == ""
    api.run(
        {"game": "tron", "rounds": 1, "bots": ["mine.py", "random"]}, out="cup", workers=1, progress=False
    )
    with pytest.raises(api.InputError, match="a tournament's results"):
        duel("mine.py", "random", out="cup")
    assert len(api.load("cup").matches()) == 4


def test_old_versions_share_the_new_ones_solo_matches(here):
    result = api.regress(
        "tetris",
        "bcts",
        ["random", "quest:lookahead=0"],
        seats=1,
        seed=1,
        max_pairs=5,
        options={"max_turns": 10},
        out="out",
        progress=False,
    )
    assert [each.pairs for each in result.baselines] == [5, 5]
    assert api.load("out").matches().groupby("bot").match.nunique()["bcts"] == 5


def test_a_version_that_always_hangs_is_given_up(here):
    write_bot(here / "new.py", turn="time.sleep(99)")
    write_bot(here / "old.py")
    (test,) = duel(turn_ms=50, bank_ms=0, workers=2).baselines
    assert (test.verdict, test.new.faults["timeout"], test.pairs) == ("FAIL", 24, 36)


def test_fresh_leaves_a_tournaments_store_alone(here):
    racer(here / "new.py", 1), racer(here / "old.py", 2)
    api.run({"game": "tron", "rounds": 1, "bots": ["new.py", "old.py"]}, out="cup", workers=1, progress=False)
    before = {path.name: path.read_bytes() for path in (here / "cup").glob("*.*") if path.is_file()}
    with pytest.raises(api.InputError, match="holds a tournament's results"):
        duel(out="cup", fresh=True)
    assert {path.name: path.read_bytes() for path in (here / "cup").glob("*.*") if path.is_file()} == before
