"""Shows that exports stream: peak memory at many records against that at a tenth of them.

python -m benchmarks.exports [--records 1000000] [FORMAT...]
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from focuscrawl.export import write_records

FORMATS = ["jsonl", "json", "csv", "parquet", "xlsx"]


def records(count):
    for number in range(count):
        yield {
            "id": f"{number:032x}",
            "url": f"https://example.com/job/{number}",
            "title": f"爬虫工程师 {number}",
            "description": f"Opening {number}. " + "Builds and runs crawlers. " * 8,
            "salary_min": 1000 + number % 5000,
            "remote": number % 3 == 0,
        }


def measure(format, count):
    """CPU seconds and peak megabytes, in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        written = write_records(lambda: records(count), Path(folder, f"records.{format}"))
        seconds = time.process_time() - started
    assert written == count
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=FORMATS)
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    print(f"| Format | CPU seconds | Peak MB at {options.records:,} | Ratio to a tenth |")
    print("|---|---|---|---|")
    worst = 0
    for format in options.formats:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            _, small = pool.submit(measure, format, options.records // 10).result()
            seconds, large = pool.submit(measure, format, options.records).result()
        worst = max(worst, large / small)
        print(f"| {format} | {seconds:.1f} | {large:.0f} | {large / small:.2f} |", flush=True)
    if worst > 1.25:
        sys.exit("memory grows with the number of records")


if __name__ == "__main__":
    main()
