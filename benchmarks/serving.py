"""Compares `serve` with `translate`: python benchmarks/serving.py MODEL [--clients N]

Each client sends one sentence at a time on loopback, and waits for its reply. Both commands get the
same distinct sentences, in alternating rounds, and neither one's loading is counted. The target is
70% of `translate`'s sentences per CPU-second, with no wrong or lost reply.
"""

import argparse
import asyncio
import contextlib
import json
import statistics
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import psutil
from harness import public_data

TARGET = 0.7
WARM_UP = 64


@contextlib.contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "mtgraph", *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def by_command(process, sentences):
    def write():
        process.stdin.write("".join(f"{sentence}\n" for sentence in sentences))
        process.stdin.flush()

    threading.Thread(target=write).start()
    return [process.stdout.readline().removesuffix("\n") for _ in sentences]


async def by_server(url, sentences, clients, latencies):
    """The clients speak HTTP by hand, so that they take little of the machine."""
    replies, waiting = [None] * len(sentences), iter(enumerate(sentences))

    async def client():
        reader, writer = await asyncio.open_connection(url.hostname, url.port)
        for index, sentence in waiting:
            body = json.dumps({"q": sentence, "source": "en", "target": "de"})
            start = time.monotonic()
            writer.write(
                f"POST /translate HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Length: {len(body)}\r\n"
                f"Content-Type: application/json\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            length = int(head.lower().partition(b"content-length:")[2].split()[0])
            replies[index] = json.loads(await reader.readexactly(length)).get("translatedText")
            latencies.append(time.monotonic() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return replies


class Meter:
    def __init__(self, process):
        self._process, self.cpu, self.wall = psutil.Process(process.pid), 0, 0

    def __enter__(self):
        self.cpu -= sum(self._process.cpu_times()[:2])
        self.wall -= time.monotonic()

    def __exit__(self, *_):
        self.cpu += sum(self._process.cpu_times()[:2])
        self.wall += time.monotonic()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="from English to German")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--beam-size", default="4")
    parser.add_argument("--sentences", type=int, default=3000, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    captions = (public_data() / "multi30k/train.en").read_text().splitlines()
    captions, size = list(dict.fromkeys(map(str.strip, captions))), options.sentences
    shared = options.model, "--beam-size", options.beam_size
    expected, replies, latencies = [], [], []

    with started("translate", *shared) as alone, started("serve", *shared, "--port=0") as server:
        url = urlsplit(server.stdout.readline().split()[-1])
        by_command(alone, captions[-WARM_UP:])
        asyncio.run(by_server(url, captions[-WARM_UP:], options.clients, []))
        meters = {"translate": Meter(alone), "serve": Meter(server)}
        for start in range(0, options.rounds * size, size):
            sentences = captions[start : start + size]
            with meters["translate"]:
                expected += by_command(alone, sentences)
            with meters["serve"]:
                replies += asyncio.run(by_server(url, sentences, options.clients, latencies))

    count = len(expected)
    for name, meter in meters.items():
        per_cpu, per_second = count / meter.cpu, count / meter.wall
        print(f"{name:10} {per_cpu:6.0f} sentences per CPU-second, {per_second:6.0f} per second")
    ratio = meters["translate"].cpu / meters["serve"].cpu
    by_clock = meters["translate"].wall / meters["serve"].wall
    print(f"ratio      {ratio:.0%} by CPU time (target {TARGET:.0%}), {by_clock:.0%} by the clock")
    percentiles = statistics.quantiles(latencies, n=100)
    print(f"latency    median {1000 * percentiles[49]:.0f} ms, 99% {1000 * percentiles[98]:.0f} ms")
    lost = replies.count(None)
    wrong = sum(reply != own for reply, own in zip(replies, expected, strict=True)) - lost
    print(f"replies    {count:,}, of which {wrong} wrong and {lost} lost")
    sys.exit(ratio < TARGET or wrong + lost > 0)


if __name__ == "__main__":
    main()
