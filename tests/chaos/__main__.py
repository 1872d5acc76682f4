"""The long form of the fault suite: default settings, real durations, MongoDB and MySQL.

It prints the table of docs/faults.md. The processes' logs go to stderr.
"""

import argparse
import os
import secrets
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from pathlib import Path

from tests.chaos.rig import LONG, QUICK, Rig
from tests.chaos.scenarios import SCENARIOS
from tests.support.servers import MongoServer, MysqlServer

COLUMNS = (
    "Fault", "Records / jobs", "Fetched twice", "Links done", "Failed", "Resumed, s",
    "Caught up, s", "Peak MB",
)  # fmt: skip


def row(*cells):
    return f"| {' | '.join(cells)} |"


def play(name, scale, seed, folder, mongo, mysql):
    """The scenario's row, and whether the promise held."""
    title, began = SCENARIOS[name].__doc__, time.monotonic()
    (folder / name).mkdir()
    mysql.execute(f"CREATE DATABASE {name}")
    urls = mongo.database_url(name), mysql.database_url(name)
    try:
        with Rig(folder / name, scale, f"{name}-{seed}", *urls) as rig:
            SCENARIOS[name](rig)
    except Exception:
        print(f"{name} FAILED\n{traceback.format_exc()}", file=sys.stderr)
        return row(title, "**failed**", *[""] * (len(COLUMNS) - 2)), False
    found = rig.report
    line = row(
        title,
        f"{found.records:,} / {found.jobs:,}",
        *(f"{number:,}" for number in (found.twice, found.total, found.failed)),
        *("" if span is None else f"{span:.1f}" for span in (found.resumed, found.caught_up)),
        f"{found.peak_mb:.0f}",
    )
    print(f"{name} passed in {time.monotonic() - began:.0f} s: {line}", file=sys.stderr)
    return line, True


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--seed", default=secrets.token_hex(3), help="of the random moments")
    parser.add_argument("--together", type=int, default=3, help="scenarios side by side")
    parser.add_argument("--jobs", type=int, default=LONG.jobs, help="on the board; 120 or more")
    options = parser.parse_args()
    if unknown := set(options.names) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    if options.jobs < QUICK.jobs:
        parser.error(f"--jobs must be {QUICK.jobs} or more")
    scale = replace(LONG, jobs=options.jobs)
    for variable in [name for name in os.environ if name.startswith("FOCUSCRAWL_")]:
        del os.environ[variable]
    names = list(dict.fromkeys(options.names or SCENARIOS))
    print(f"Seed: {options.seed}", file=sys.stderr)
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chaos-")))
        # Detached, so that they outlast the nodes at Ctrl-C.
        mongo = stack.enter_context(MongoServer(folder / "mongo", detached=True))
        mysql = stack.enter_context(MysqlServer(folder / "mysql", detached=True))
        pool = stack.enter_context(ThreadPoolExecutor(options.together))
        # The last ones take longest.
        setting = scale, options.seed, folder, mongo, mysql
        jobs = {name: pool.submit(play, name, *setting) for name in names[::-1]}
        lines, passed = zip(*(jobs[name].result() for name in names), strict=True)
    print(row(*COLUMNS), row(*["---"] * len(COLUMNS)), *lines, sep="\n")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
