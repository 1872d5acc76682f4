"""Shows that a rendering node's memory levels off: its last fifth of the pages against its second.

python -m benchmarks.browser [--pages 1000]

Memory is the proportional set size of the node, its driver and all of Chromium's processes.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Site

PAGE = "<body><script>document.body.innerHTML = `<h1>Job ${location.pathname}</h1>`</script>"
PARTS = 5
MAX_GROWTH = 1.25


def megabytes(node):
    total = 0
    for process in [node, *node.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 2**20


def measure(pages):
    """Samples of memory for each part of the run, and the seconds that it took."""
    samples = [[] for _ in range(PARTS)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = RedisServer(folder).start()
        stack.callback(redis.kill)
        site = stack.enter_context(Site())
        site.route(re.compile(r"/\d+"), PAGE)
        farm = stack.enter_context(Deployment(folder, redis.url))
        node = farm.node(LOG_LEVEL="WARNING")
        farm.start(
            id_range={"url": site.url("/{id}"), "start": 1, "stop": pages},
            detail={"fields": {"title": "h1::text"}},
            render=True,
        )
        began = time.monotonic()
        while not (status := farm.status())["ended_at"]:
            part = min(status["pages"] * PARTS // pages, PARTS - 1)
            samples[part].append(megabytes(psutil.Process(node.pid)))
            time.sleep(2)
        seconds = time.monotonic() - began
        node.terminate()
        node.wait()
    if status["records"] != pages:
        sys.exit(f"{status['records']} records from {pages} pages")
    return samples, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    pages = parser.parse_args().pages
    samples, seconds = measure(pages)
    if not all(samples):
        sys.exit("too few pages to measure")
    medians = [statistics.median(part) for part in samples]
    print("| Pages | Median MB |\n|---|---|")
    for part, median in enumerate(medians, 1):
        print(f"| up to {pages * part // PARTS:,} | {median:.0f} |")
    growth = medians[-1] / medians[1]
    print(f"\nLast fifth to second: {growth:.2f}. {pages / seconds:.1f} pages a second.")
    if growth > MAX_GROWTH:
        sys.exit("memory grows with the number of pages")


if __name__ == "__main__":
    main()
