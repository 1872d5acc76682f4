"""The watchdog takes over signals, so each case has a process of its own."""

import signal
import subprocess
import sys

SLOW_REGEX = """
import re, threading, time
from focuscrawl.model.errors import PageError
from focuscrawl.stages.watchdog import Watchdog

beats = []
def beat():
    while True:
        beats.append(time.monotonic())
        time.sleep(0.01)

watchdog = Watchdog(4)
watchdog.start()
threading.Thread(target=beat, daemon=True).start()
try:
    with watchdog.guard():
        began = time.monotonic()
        re.match("(a+)+$", "a" * 64 + "b")
except PageError as error:
    watchdog.stop()
    print(error, any(began + 0.5 < at < began + 3.8 for at in beats))
"""

DEADLOCK = """
import ctypes
from focuscrawl.stages.watchdog import Watchdog

libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
libc.pthread_mutex_init(mutex, None)
libc.pthread_mutex_lock(mutex)
watchdog = Watchdog(0.5)
watchdog.start()
with watchdog.guard():
    libc.pthread_mutex_lock(mutex)
"""


def test_c_code_that_blocks_loses_its_process():
    done = subprocess.run([sys.executable, "-c", DEADLOCK], capture_output=True, text=True)
    assert (done.returncode, "has hung this process" in done.stderr) == (-signal.SIGKILL, True)


def test_a_slow_regex_is_ended_and_other_threads_run_meanwhile():
    done = subprocess.run([sys.executable, "-c", SLOW_REGEX], capture_output=True, text=True)
    assert done.stdout == "reading the page took more than 4 s True\n", done.stderr
