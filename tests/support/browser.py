"""Opens a file in the system's Chromium."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextlib.contextmanager
def opened(path, width=1100, scheme="light"):
    """Fails on an error in the page, a dialog, or a request for anything else."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=_QUIET, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(
            viewport={"width": width, "height": 900}, color_scheme=scheme, offline=True
        )
        surprises = []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, surprises.append)
        page.on("request", lambda r: r.url == path.as_uri() or surprises.append(r.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert surprises == []
