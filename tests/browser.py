"""Real Chromium, which can reach nothing but this machine's loopback address."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

# What a box must not do: be wider than the window, or hide any of its text. Only code may scroll.
CUT_OFF = """() => [...document.querySelectorAll("html, .box, pre, p")].filter(box =>
    box.getBoundingClientRect().right > innerWidth || (box.scrollWidth > box.clientWidth + 1 &&
        !(box.matches("pre") && getComputedStyle(box).overflowX === "auto"))
).map(box => box.outerHTML.slice(0, 100))"""
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        try:
            browser = launch(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no browser: run `make browser`")
        yield browser


@contextlib.contextmanager
def watched_page(browser, server="file:"):
    """A page with cookies of its own. Any alert, script error or outside request fails the test."""
    page, troubles = browser.new_context().new_page(), []
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on(
        "console",
        lambda m: (
            (m.location["url"].startswith("http") and "Failed to load" in m.text)
            or troubles.append(m.text)
        ),
    )
    page.on("request", lambda r: r.url.startswith((server, "data:")) or troubles.append(r.url))
    yield page
    page.context.close()
    assert troubles == []
