"""A real browser for the pages that menuset writes."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Opens an HTML file. Any request, console error or dialog fails the test, by way of `.problems`."""
    context, problems = chromium.new_context(offline=True), []

    def open_file(path, viewport=LAPTOP):
        address, page = Path(path).resolve().as_uri(), context.new_page()
        page.set_viewport_size(viewport)
        page.on(
            "request", lambda request: request.url == address or problems.append(f"request: {request.url}")
        )
        page.on("console", lambda line: line.type != "error" or problems.append(f"console: {line.text}"))
        page.on("pageerror", lambda error: problems.append(f"script: {error}"))
        page.on("dialog", lambda dialog: (problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.goto(address)
        return page

    open_file.problems = problems
    yield open_file
    context.close()
    assert not problems
