"""Takes pushed entries out of a task's inbox and into its run, which it starts if need be."""

from focuscrawl.frontier.runs import Entry, Phase
from focuscrawl.frontier.work import Child
from focuscrawl.manager.cluster import Cluster, UnknownTaskError
from focuscrawl.manager.sources.opening import open_pushed
from focuscrawl.manager.starter import begin
from focuscrawl.model.entries import parse_entry, parse_request_entry
from focuscrawl.model.errors import InputError
from focuscrawl.model.link import URGENT
from focuscrawl.model.run import Cause, Switch
from focuscrawl.model.task import Task


def take_in(cluster: Cluster, name: str) -> None:
    try:
        inbox = cluster.inbox(name)
    except UnknownTaskError:
        cluster.members.unlist_inbox(name)
        return
    while pushed := cluster.runs.peek_inbox(inbox):
        run, _ = cluster.ledger.runs.start(name, Cause.PUSH, cluster.runs.now())
        if run.switch is Switch.STOP or not begin(cluster, run):
            return
        position, definition = cluster.runs.position(run.id), cluster.runs.definition(run.id)
        if not position or not definition or position.phase is Phase.DONE:
            return  # the entries wait for the next run
        task = Task.model_validate(definition.task)
        entries, links = [], {}
        for place, raw in enumerate(pushed):
            try:
                link, mark = parse_request_entry(raw) or (parse_entry(raw), None)
            except InputError as error:
                entries.append(Entry.bad(str(error), raw))
            else:
                link.priority += URGENT
                link.dont_filter &= mark is None  # the mark is its fingerprint
                links[place] = link, link.fingerprint(task.ignored) if mark is None else mark
        seeds = [link for link, _ in links.values()]
        for place, source in zip(links, open_pushed(cluster, name, seeds), strict=True):
            entries.insert(place, Entry.good([Child.of(*links[place])], pushed[place], [source]))
        cluster.ledger.pushes.record(run.id, seeds)
        if not cluster.runs.admit(run.id, entries):
            return
