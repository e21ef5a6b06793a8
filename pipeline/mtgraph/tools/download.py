"""Downloads that retry, resume and are checked. Proxies come from the usual variables."""

import os
import re
import time
from pathlib import Path

import requests
import urllib3

from mtgraph import digest
from mtgraph.errors import DataError, TransientError
from mtgraph.events import Events

_MIRROR = "MTGRAPH_MIRROR"  # serves https://HOST/PATH at MIRROR/HOST/PATH
_TRIES_WITHOUT_PROGRESS = 5
_FIRST_PAUSE_SECONDS = 0.5
# To connect, and to get the next byte. Pontoon can take minutes to send the first.
_TIMEOUT_SECONDS = (60, 240)
_CHUNK_BYTES = 1 << 16
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype\s+html|html[\s>])", re.IGNORECASE)


class NotFoundError(DataError):
    pass


class _TryAgainError(Exception):
    pass


def download(
    url: str, folder: Path, events: Events, sha256: str | None = None, may_be_web_page: bool = False
) -> Path:
    """Downloads into `folder`, and continues a part that an earlier attempt left there."""
    path = folder / digest.of_value(url)[:16]
    if mirror := os.environ.get(_MIRROR):
        url = re.sub("^https://", lambda _: f"{mirror.rstrip('/')}/", url)
    failures = most = 0
    while True:
        try:
            _continue(url, path, events)
            break
        except (_TryAgainError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            size = path.stat().st_size if path.exists() else 0
            failures, most = (1, size) if size > most else (failures + 1, most)
            if failures == _TRIES_WITHOUT_PROGRESS:
                raise TransientError(f"{url}: gave up after {failures} tries: {error}") from None
            time.sleep(_FIRST_PAUSE_SECONDS * 2 ** (failures - 1))

    with path.open("rb") as file:
        is_web_page = not may_be_web_page and _WEB_PAGE.match(file.read(512))
    problem = "the server sent a web page, not data" if is_web_page else None
    if not problem and sha256 and (found := digest.of_file(path)) != sha256:
        problem = f"its sha256 is {found}, but the config asks for {sha256}"
    if problem:
        path.unlink()
        raise DataError(f"{url}: {problem}")
    return path


def _continue(url: str, path: Path, events: Events) -> None:
    version = path.with_suffix(".version")  # by which the server knows that the file is the same
    headers = {"Accept-Encoding": "identity"}
    if path.exists() and version.exists():
        headers |= {"Range": f"bytes={path.stat().st_size}-"}
        headers |= {"If-Range": text} if (text := version.read_text()) else {}

    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        status = response.status_code
        if status == 416:  # nothing at that offset: the part is of no use
            version.unlink(missing_ok=True)
        if status in (408, 416, 429) or status >= 500:
            raise _TryAgainError(f"HTTP {status}")
        if status not in (200, 206):
            failure = NotFoundError if status in (404, 410) else DataError
            raise failure(f"{url}: the server answered {status} {response.reason}")

        stamp = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
        version.write_text(stamp)
        if response.headers.get("Content-Encoding", "identity") != "identity":
            version.unlink()  # offsets would count other bytes than those on our disk
        with path.open("ab" if status == 206 else "wb") as file:
            length = int(response.headers.get("Content-Length", 0))
            total = file.tell() + length if length else None
            # Unlike iter_content, read1 hands over what arrived before a connection broke.
            while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
                file.write(chunk)
                events.progress("downloading", file.tell(), total and max(total, file.tell()))
            if response.raw.length_remaining:
                raise _TryAgainError("the connection closed early")
