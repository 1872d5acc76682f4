"""Drives the frontier with no node, and reads its keys. Time is moved by editing deadlines."""

from focuscrawl.frontier.connection import connect
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.leases import Leases
from focuscrawl.frontier.runs import Entry, Runs
from focuscrawl.frontier.work import CHUNK, Ack, Child, Exchange, Health, SlotRelease
from focuscrawl.model.link import Link, decode_link
from focuscrawl.model.run import STAGES
from focuscrawl.taskfile.files import task_from


def link(name, **fields):
    """`x` is on the host a.test, and `b/x` on b.test."""
    host, _, path = name.rpartition("/")
    return Link(f"http://{host or 'a'}.test/{path}", **fields)


def child(name, *, free=False, **fields):
    made = link(name, **fields)
    return Child.of(made, made.fingerprint(), free=free)


def name_of(work):
    url = (work if isinstance(work, Link) else decode_link(work)).url
    return url.removeprefix("http://").replace(".test/", "/").removeprefix("a/")


def names(leases):
    return [name_of(lease.work) for lease in leases]


def ack_of(lease, **fields):
    return Ack(lease.run, lease.token, **fields)


class Hand(Leases):
    """One node."""

    def take(self, want=1000):
        return self.exchange(Exchange(want=want)).leases

    def send(self, *acks):
        return self.exchange(Exchange(acks=list(acks))).taken

    def ack(self, lease, **fields):
        return self.send(ack_of(lease, **fields))[0]

    def release_slot(self, lease, health=Health.UNKNOWN, hold=0):
        self.exchange(Exchange([SlotRelease(lease.run, lease.token, lease.host, health, hold)]))

    def release(self, *leases, crawl_delays=None):
        back = [(lease.run, lease.token) for lease in leases]
        self.exchange(Exchange(releases=back, crawl_delays=crawl_delays or {}))


class Frontier:
    def __init__(self, url):
        self.scripts = connect(url)
        self.redis, self.runs = self.scripts.client, Runs(self.scripts)

    def begin(self, *seeds, name="t", flag=1, limits=(), seal=True, **keys):
        """The limits are wide open unless given. `self.run` is the run begun last."""
        limits = {"delay": 0, "concurrency": 100_000, "per_host": 100_000, **dict(limits)}
        task = task_from({"name": name, "limits": limits, **keys}, "the test")
        self.run = self.runs.begin(task, flag)
        self.add(*seeds)
        if seal:
            self.runs.seal(self.run)
        return self.run

    def add(self, *children):
        children = [child(one) if isinstance(one, str) else one for one in children]
        for at in range(0, len(children), CHUNK):
            assert self.runs.admit(self.run, [Entry.good(children[at : at + CHUNK])])

    def node(self, stage="crawler", spiders=("jobsite",), **options):
        return Hand(self.scripts, stage, spiders, ttl=600, **options)

    def info(self, stage="crawler"):
        return getattr(self.runs.counters(self.run), stage)

    def counts(self, stage="crawler"):
        info = self.info(stage)
        return info["totalCnt"], info["failCnt"], info["ref"]

    def notes(self):
        found = self.runs.notes(self.run, most=100_000)
        return [(n.stage, n.outcome.value, n.reason, name_of(n.link)) for _, n in found]

    def expire(self, *leases):
        """Move their deadlines into the past."""
        for lease in leases:
            for stage in STAGES:
                self.redis.zadd(
                    key("leases", run=lease.run, stage=stage), {lease.token: 0}, xx=True
                )

    def crash(self, *leases):
        self.expire(*leases)
        assert self.runs.recover() == len(leases)

    def make_due(self, name, **parts):
        """Move every time in one of the run's sorted sets into the past, keeping their order."""
        which = key(name, run=self.run, **parts)
        for place, member in enumerate(self.redis.zrange(which, 0, -1)):
            self.redis.zadd(which, {member: place})
        self.redis.zadd(key("due", stage="crawler", spider="jobsite"), {str(self.run): 0})

    def gate(self, host="a.test"):
        found = self.redis.hgetall(key("gate", host=host))
        return {field.decode(): float(value) for field, value in found.items()}

    def end_hold(self, host="a.test"):
        self.redis.hset(key("gate", host=host), "heldUntil", 0)
        self.make_due("ready", priority=0)

    def dump(self):
        """Every key of the run, with its value."""
        return {name: self.redis.dump(name) for name in self.redis.keys(f"{self.run}:*")}
