"""Serves the tutorial's ten invented employers, and a chat that prints alerts, until Ctrl-C."""

import argparse
import json
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from focuscrawl.demo.board.employers import Employers, serve

FIRST_PORT, CHAT_PORT = 8801, 8811
SPREADSHEET = Path("employers.xlsx")


class Chat(BaseHTTPRequestHandler):
    """Prints what Apprise sends to a `json://` address."""

    def do_POST(self) -> None:
        try:
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            print(f"\n{sent['title']}\n\n{sent['message']}", flush=True)
        except (KeyError, TypeError, ValueError):
            self.send_error(400, "Send JSON with a title and a message")
            return
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser("python -m focuscrawl.demo.practice", description=__doc__)
    parser.add_argument(
        "--next-day", action="store_true", help="one job is new, one has more pay and one is gone"
    )
    next_day = parser.parse_args().next_day
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            employers = stack.enter_context(Employers(FIRST_PORT, next_day))
            serve(Chat, CHAT_PORT, stack)
        except OSError as error:
            sys.exit(f"error: ports {FIRST_PORT} to {CHAT_PORT} must be free: {error.strerror}")
        try:
            employers.write_spreadsheet(SPREADSHEET)
            print(f"Wrote {SPREADSHEET}.")
        except FileExistsError:
            print(f"{SPREADSHEET} is here already, and was left as it is.")
        except OSError as error:
            sys.exit(f"error: can't write {SPREADSHEET}: {error.strerror}")
        print(f"Serving {len(employers.sites)} employers from http://127.0.0.1:{FIRST_PORT}/ up.")
        print(f"Alerts to json://127.0.0.1:{CHAT_PORT} are shown here. Ctrl-C stops.", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
