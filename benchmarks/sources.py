"""What sources cost: the time to settle them and end their run, and Redis's memory.

    python -m benchmarks.sources [ending] [memory]

No page is fetched. The records are written and the leases acked as a node would, and the time is
the CPU that the manager and the three servers spend on the rest.
"""

import time
from datetime import UTC, datetime

from benchmarks.rig import Rig, cpu_of, print_table, run_parts
from focuscrawl.frontier.leases import Leases
from focuscrawl.frontier.work import Ack, Child, Exchange
from focuscrawl.manager.feeder import Feeder
from focuscrawl.manager.finisher import finish
from focuscrawl.manager.sources.settler import Settler
from focuscrawl.model import tallies
from focuscrawl.model.link import Kind, Link, decode_link
from focuscrawl.model.record import Record
from focuscrawl.stores.pages import Batch

JOBS = 5  # of each source
WIDE_OPEN = {"concurrency": 100_000, "per_host": 100_000}


def start(farm, sources, one_host=False):
    """A run whose seeds are in."""
    urls = [
        f"https://jobs-{0 if one_host else number:05}.example.com/?list={number}"
        for number in range(sources)
    ]
    task = farm.add(seeds=urls[:1], limits=WIDE_OPEN)
    whole = task.dump() | {"seeds": [], "seed_file": {"path": "seeds.txt", "urls": urls}}
    farm.cluster.ledger.tasks.save(type(task).model_validate(whole), 0)
    run = farm.start()
    Feeder.of(farm.cluster, run.id).feed()
    return run


def serve(farm, answer):
    """Lease all that waits, and then ack it with what `answer(lease, link, batch)` gives."""
    node, leases = Leases(farm.cluster.scripts, "crawler", ["jobsite"], ttl=3600), []
    while more := node.exchange(Exchange(want=200)).leases:
        leases += more
    for at in range(0, len(leases), 200):
        batch = Batch()
        acks = [answer(lease, decode_link(lease.work), batch) for lease in leases[at : at + 200]]
        farm.cluster.pages.write(batch)
        node.exchange(Exchange(acks=acks))
    return len(leases)


def cpu(farm):
    return time.process_time() + sum(cpu_of(server.pid) for server in farm.servers.values())


def job_url(seed, number):
    """60 characters."""
    return f"{seed.url.partition('/?')[0]}/job/{seed.source:012}-{number:012}"


def one_day(farm, sources, day):
    """Seconds for the sources and for the rest. On the second day, one in ten has lost a job."""
    run, cluster = start(farm, sources), farm.cluster

    def answer(lease, link, batch):
        ack = Ack(lease.run, lease.token, tallies={tallies.PAGES: 1})
        if link.check:
            return ack
        for number in range(JOBS - (day == 2 and not link.source % 10)):
            url, name = job_url(link, number), f"{link.source}-{number}"
            fields = {"title": f"Baker {name}", "company": f"Bakery {link.source}"}
            at = datetime.now(UTC)
            batch.records.append(
                Record(name, "t", url, fields, run.flag, at, name, source=link.url)
            )
            ack.for_source().count(tallies.RECORDS)
        return ack

    settling, settler = 0.0, Settler.of(cluster, run.id)
    while serve(farm, answer):
        began = cpu(farm)
        settler.settle()
        settling += cpu(farm) - began
    began = cpu(farm)
    Feeder.of(cluster, run.id).feed()
    assert finish(cluster, run.id)
    ending = cpu(farm) - began
    assert farm.status()["sources"] == {"complete": sources}
    return settling, ending


def ending(rig: Rig) -> None:
    rows, first = [], None
    for sources in (1000, 10_000):
        with rig.cluster() as farm:
            days = [one_day(farm, sources, day) for day in (1, 2)]
        each = 1000 * sum(days[1]) / sources
        first = first or each
        seconds = (f"{span:.1f}" for day in days for span in day)
        rows.append((f"{sources:,}", *seconds, f"{each:.2f}", f"{each / first:.2f}"))
    headings = ("Settling, run 1 (s)", "Its end (s)", "Settling, run 2 (s)", "Its end (s)")
    print_table(("Sources", *headings, "ms a source, run 2", "Against 1,000"), rows)


def memory(rig: Rig) -> None:
    rows = []
    for one_host in (False, True):
        with rig.cluster() as farm:
            rows.append(("one host" if one_host else "a host each", *queued(farm, one_host)))
    print_table(("10,000 sources on", "Bytes a source", "Bytes a queued URL", "With both"), rows)


def queued(farm, one_host, sources=10_000, each=100):
    def used():
        info = farm.redis.info("memory")
        return info["used_memory"] - info["mem_clients_normal"] - info["used_memory_scripts"]

    def answer(lease, seed, _):
        links = [
            Link(job_url(seed, number), Kind.DETAIL, depth=1, source=seed.source)
            for number in range(each)
        ]
        ack = Ack(lease.run, lease.token, [Child.of(link, link.fingerprint()) for link in links])
        ack.for_source().count(tallies.PAGES)
        return ack

    empty = used()
    start(farm, sources, one_host)
    seeded = used()
    serve(farm, answer)
    full, urls = used(), sources * each
    figures = (seeded - empty) / sources, (full - seeded) / urls, (full - empty) / urls
    return [f"{figure:.0f}" for figure in figures]


if __name__ == "__main__":
    run_parts(ending, memory)
