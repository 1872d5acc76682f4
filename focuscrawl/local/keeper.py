"""Runs the embedded Redis, and stops it once its last user has died: keeper.py COMMAND...

A user that leaves in good order stops the server itself; this covers `kill -9`. It runs in the
server's folder, whose files embedded.py describes, and imports little so that it starts at once.
"""

import fcntl
import os
import signal
import sys
import threading
import time

POLL = 0.25


def watch(server: int, control: int, users: int) -> None:
    while True:
        time.sleep(POLL)
        if not os.fstat(users).st_nlink:  # the home was deleted
            break
        try:
            fcntl.flock(control, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.access("pinned", os.F_OK):
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break  # with both locks held, so nobody joins a server that is ending
        except BlockingIOError:
            pass
        fcntl.flock(control, fcntl.LOCK_UN)
    os.kill(server, signal.SIGTERM)


def main(command: list[str]) -> None:
    control, users = (os.open(name, os.O_RDONLY) for name in ("control.lock", "users.lock"))
    server = os.posix_spawn(command[0], command, os.environ)
    signal.signal(signal.SIGTERM, lambda *_: os.kill(server, signal.SIGTERM))
    threading.Thread(target=watch, args=(server, control, users), daemon=True).start()
    os.waitpid(server, 0)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)  # a killed Redis may leave a child that was rewriting its file
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
