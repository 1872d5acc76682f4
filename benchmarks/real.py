"""Records per CPU-second on pages like real ones, gzipped, on 200 hosts and with no rules.

python -m benchmarks.real [JOBS [ROUNDS [CRAWLER]]]
"""

import sys
from functools import partial

from benchmarks import cpu, lifelike
from benchmarks.rig import DEFAULT_DELAY

HOSTS = lifelike.DESIGNS
CONTENDERS = {
    "scrapy-redis, extruct, trafilatura": lambda farm: cpu.baseline(farm, "-a", "read=libraries"),
    "focuscrawl, no rules": partial(cpu.focuscrawl, rules=DEFAULT_DELAY),
}


def check(db, origins, jobs):
    found = {record["url"]: record["title"] or "" for record in db.records.find()}
    wanted = {f"{origins[n % HOSTS]}/jobs/{n}": lifelike.title(n % HOSTS, n) for n in range(jobs)}
    odd = [url for url, title in wanted.items() if title not in found.get(url, "")]
    if odd or len(found) != jobs:
        raise SystemExit(f"{len(found)} records, and {len(odd)} jobs lack theirs: {odd[:3]}")


def main(jobs=3000, rounds=3, only=""):
    contenders = {name: one for name, one in CONTENDERS.items() if only in name}
    cpu.compare(contenders, jobs, HOSTS, jobs + HOSTS, rounds, check, lifelike=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
