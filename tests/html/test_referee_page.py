"""The pages of an outside referee's matches."""

from pathlib import Path

from outside_referees import contest, write_referee

import arena


def test_the_report_leads_to_the_log_and_the_replay_but_does_not_publish_them(here, command, page):
    secret = "<script>alert('secret')</script>"
    write_referee(bottom=f"print({secret!r}); open(replay + '.html', 'w').write({secret!r})")
    arena.run(contest(), out="out", progress=False)
    command("view", "out", "--export", "site", "--with-logs")
    page.goto((here / "site/index.html").as_uri())
    page.click("a[href^='matches/']")
    page.click("a.play")
    assert "high won." in page.inner_text("#result")
    assert secret in page.inner_text("#referee")
    for link, suffix in ("The log", ".log"), ("The replay file", ".html"):
        with page.expect_download() as download:
            page.click(f"text={link}")
        assert download.value.suggested_filename.endswith(suffix)
        assert secret in Path(download.value.path()).read_text("utf-8")

    command("view", "out", "--export", "public")
    command("feedback", "out", "--out", "teams")
    pages = [
        file.read_text("utf-8") for folder in ("public", "teams") for file in Path(folder).rglob("replays/*")
    ]
    assert len(pages) >= 4
    assert not any("secret" in text or "download=" in text for text in pages)
