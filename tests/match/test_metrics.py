"""The numbers that a bot reports with its actions."""

import json

import numpy
import pytest
from msgspec import Raw

from arena import sdk
from arena.match import metrics
from arena.match.protocol import ANSWER
from arena.match.replay import Replay


def read(*turns):
    log = []
    reader = metrics.MetricReader(log.append)
    return [reader.read(Raw(text), turn) for turn, text in enumerate(turns, 1)], reader, log


def test_a_match_keeps_each_value_and_the_means(play, seat):
    counting = seat(turn='reply["metrics"] = {"depth": message["turn"]} if message["turn"] <= 3 else {}')
    record = play(counting, seat())
    reported = [moves[0].metrics for moves in Replay(record.replay).moves()]
    assert reported[:4] == [{"depth": 1}, {"depth": 2}, {"depth": 3}, None]
    assert [each.metrics for each in record.seats] == [{"depth": 2}, None]


def test_a_metric_that_is_no_json_does_not_cost_the_match(play, seat):
    record = play(seat(turn='reply["metrics"] = {"value": float("nan")}'), seat())
    assert (record.seats[0].status, record.seats[0].metrics) == ("ok", None)
    assert "left out in turn 1" in record.seats[0].warnings["metrics"]
    assert Replay(record.replay).ending.logs[0].count("left out") == 1


@pytest.mark.parametrize("value", [b"NaN", b"-nan", b"+Inf", b"1,5", b"7,", b"'x'"])
def test_a_reply_is_read_however_its_language_writes_a_bad_number(value):
    assert ANSWER.parse(b'{"metrics": {"a": %b}, "action": "N"}' % value).action == "N"
    assert ANSWER.parse(b'{"metrics": {"a": 1}, "action": %b}' % value) is None


def test_metrics_nested_without_end_are_a_stray_line():
    assert ANSWER.parse(b'{"action":"N",' + b'"metrics":{' * 50_000 + b"NaN" + b"}" * 50_001) is None


@pytest.mark.parametrize(
    "bad",
    [
        '"b": "7"',
        '"b": null',
        '"b": [1]',
        '"b": 1e999',
        '"b": -1e101',
        '"": 1',
        '"=b": 1',
        '"é": 1',
        '"b\\n": 1',
    ],
)
def test_only_the_bad_metric_is_left_out(bad):
    kept, reader, log = read(f'{{"a": true, {bad}}}', f'{{{bad}, "a": 2}}')
    assert kept == [{"a": 1}, {"a": 2}]
    assert reader.means() == {"a": 1.5}
    assert len(log) == 1


def test_the_caps(monkeypatch):
    kept, reader, _ = read(json.dumps({f"m{index}": 1 for index in range(40)}), '{"m39": 1, "m0": 3}')
    assert (len(kept[0]), kept[1]) == (32, {"m0": 3})
    assert "32 names" in reader.warning
    assert read(json.dumps({"a" * 40: 1, "a" * 41: 1}))[0] == [{"a" * 40: 1}]
    monkeypatch.setattr(metrics, "MAX_VALUES", 2)
    assert read(*['{"a": 1}'] * 3)[0] == [{"a": 1}, {"a": 1}, None]


def test_the_sdk_sends_any_metric_as_json():
    class Reporter(sdk.Bot):
        def act(self, observation):
            if observation:
                self.metric(a=numpy.float32(0.5), b=float("inf"), c="7", self=True)
                self.metric(d=10**400, e=numpy.zeros(2))

    bot = Reporter()
    first, second = (
        bot._answer({"turn": 1, "turn_ms": 1, "observation": report}) for report in (True, False)
    )
    assert first["metrics"] == {"a": 0.5, "b": None, "c": None, "self": 1.0, "d": None, "e": None}
    assert "metrics" not in second


def test_odd_names_and_too_many_do_not_spoil_the_sdks_reply():
    class Reporter(sdk.Bot):
        def act(self, observation):
            self.metric(depth=1, **{"x" * 2_000_000: 1, "a\ud800": 1})
            self.metric(**{f"node{index}": 1 for index in range(100_000)})
            self.metric(depth=7)
            return "N"

    line = sdk._reply_line(Reporter()._answer({"turn": 1, "turn_ms": 1, "observation": None}))
    assert len(line) < 2000
    (kept,), reader, _ = read(ANSWER.parse(line).metrics)
    assert (kept["depth"], len(kept)) == (7, metrics.MAX_NAMES)
    assert reader.warning
