"""Serves the board until Ctrl-C. It prints each host's first list when it is ready."""

import argparse
import sys
import threading
from contextlib import suppress

from focuscrawl.demo.board import Board
from focuscrawl.model.errors import FocusError


def main() -> None:
    parser = argparse.ArgumentParser("python -m focuscrawl.demo.board", description=__doc__)
    parser.add_argument("--port", type=int, default=8800, help="0 takes a free one (default 8800)")
    parser.add_argument("--jobs", type=int, default=60, help="over all hosts (default 60)")
    parser.add_argument("--hosts", type=int, default=1, help="host n is 127.0.0.n (default 1)")
    parser.add_argument("--latency", type=float, default=0.0, help="seconds before each reply")
    try:
        with suppress(KeyboardInterrupt), Board(**vars(parser.parse_args())) as board:
            print(*board.urls, sep="\n", flush=True)
            threading.Event().wait()
    except FocusError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)


if __name__ == "__main__":
    main()
