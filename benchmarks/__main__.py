"""`make bench`: CPU, and many hosts and tasks. `make bench ARGS=all` runs every benchmark."""

import subprocess
import sys

USUAL = ("cpu", "real", "hosts", "many_tasks", "dead_host")
ALL = (
    *USUAL,
    "scale",
    "manners",
    "storage",
    "frontier",
    "sources",
    "exports",
    "monitor",
    "browser",
)

names = ALL if sys.argv[1:] == ["all"] else sys.argv[1:] or USUAL
if unknown := set(names) - set(ALL):
    sys.exit(f"No such benchmark: {', '.join(unknown)}. There are: all, {', '.join(ALL)}")
for name in names:
    print(f"## {name}\n", flush=True)
    if status := subprocess.call([sys.executable, "-W", "ignore", "-m", f"benchmarks.{name}"]):
        sys.exit(status)
