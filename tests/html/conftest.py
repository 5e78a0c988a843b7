import os

import pytest
from playwright.sync_api import sync_playwright
from toolbox import need

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="session")
def browser():
    # The headless shell is the same engine without the window around it, which is most of the cost of a tab.
    first_choice = os.environ.get("ARENA_CHROMIUM", "chromium-headless-shell")
    program = need(first_choice, "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A tab. The test fails if a page logs an error, opens a dialog, or asks another host for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    tab, complaints = context.new_page(), []
    tab.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    tab.on("request", lambda request: request.url.startswith(local) or complaints.append(request.url))
    yield tab
    context.close()
    assert complaints == []
