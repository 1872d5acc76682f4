"""Which old runs the ledger keeps."""

import pytest

from focuscrawl.model.task import Task
from focuscrawl.stores.ledger import Ledger
from focuscrawl.stores.ledger.thinning import thin
from tests.support.history import DAY, add_ended_run


@pytest.mark.parametrize("store", ["sqlite", "mysql"])
def test_old_runs_are_thinned_but_not_those_of_an_earlier_release(store, home, request):
    ledger = Ledger(request.getfixturevalue("mysql_url") if store == "mysql" else None, home)
    ledger.tasks.save(Task(name="t"), 0)
    runs = {}
    for day in range(7, 70):
        runs[day] = add_ended_run(ledger, "t", day * DAY)
        if day >= 13:  # the days before stand for an earlier release's
            thin(ledger.database, "t", day * DAY + 1, None, lambda: {17 * DAY})

    def days(has):
        return [day for day, run in runs.items() if has(run)]

    assert days(ledger.runs.get) == [*range(7, 14), 14, 17, 21, 28, 35, *range(40, 70)]
    assert days(ledger.history.samples) == days(ledger.history.failures)
    assert days(ledger.history.samples) == [*range(7, 14), *range(40, 70)]
    thin(ledger.database, "t", 70 * DAY, 86400, set)
    assert days(ledger.runs.get) == [*range(7, 60, 7), *range(60, 70)]
    ledger.close()
