"""Fills a ledger with runs of the past."""

from focuscrawl.model.link import Link
from focuscrawl.model.run import Cause, Counters, Note, Outcome, State, Verdict

DAY = 86_400_000


def add_ended_run(ledger, task, at):
    """With a curve and a failure. Returns its id."""
    run = ledger.runs.start(task, Cause.START, at)[0].id
    counters = Counters(at=at + 1)
    failure = Note("crawler", Outcome.FAILED, "HTTP 500", Link("http://a.test/"), 1)
    ledger.history.add_notes(run, [failure])
    ledger.history.sample({run: counters})
    ledger.runs.end(run, State.FINISHED, counters, Verdict(), "", webhook=False)
    return run
