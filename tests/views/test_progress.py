"""Progress on a stderr that is no terminal."""

from arena.views import progress


def test_a_log_gets_a_line_for_each_state_of_the_bar(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL", 0)
    listener = progress.TerminalListener()
    listener.bar_options = {"bar_format": "{n} of {total}"}
    with listener.working(2, 0, "match", formats=[object()]):
        listener.advance()
        listener.note("a note")
        listener.advance()
    assert list(dict.fromkeys(capsys.readouterr().err.split("\n"))) == [
        "0 of 2",
        "1 of 2",
        "a note",
        "2 of 2",
        "",
    ]
