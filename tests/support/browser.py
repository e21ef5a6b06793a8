"""Opens a file, or a page on loopback, in the system's Chromium."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextlib.contextmanager
def opened(path, width=1100, scheme="light"):
    """Fails on an error in the page, a dialog, or a request for anything else.

    Given a server's URL in place of a path, the page may ask that server, and be refused by it.
    """
    is_served = isinstance(path, str)
    url = f"{path}/" if is_served else path.as_uri()

    def is_own(address):
        return address.startswith(url) if is_served else address == url

    def is_refusal(message):
        return is_served and "the server responded with a status" in message.text

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=_QUIET, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(
            viewport={"width": width, "height": 900}, color_scheme=scheme, offline=not is_served
        )
        surprises = []
        for event in ("pageerror", "dialog"):
            page.on(event, surprises.append)
        page.on("console", lambda message: is_refusal(message) or surprises.append(message))
        page.on("request", lambda r: is_own(r.url) or surprises.append(r.url))
        page.goto(url)
        yield page
        browser.close()
    assert surprises == []
