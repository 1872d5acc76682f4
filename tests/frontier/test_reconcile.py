"""Redis is made to agree with SQL: manager/starter.py."""

import pytest
from sqlalchemy import text

from focuscrawl.manager.starter import begin, reconcile
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.run import Cause, State, Switch
from focuscrawl.stores.ledger import database
from tests.support.deployment import Deployment

SEEDS = ["http://a.test/"]


def states(farm):
    return [run.state for run in farm.cluster.ledger.runs.recent("t", 9)]


@pytest.mark.parametrize(
    "missing", ["{}:crawler:info", "{}:filter:info", "{}:plan", "focuscrawl:active"]
)
def test_a_run_that_lacks_a_vital_key_gets_one_successor(farm, missing):
    lost = farm.start(seeds=SEEDS)
    reconcile(farm.cluster)
    assert states(farm) == [State.RUNNING]
    farm.redis.delete(missing.format(lost.id))
    for _ in range(2):
        reconcile(farm.cluster)
    assert states(farm) == [State.RUNNING, State.LOST]
    heir = farm.cluster.ledger.runs.latest("t")
    assert (heir.data_flag, farm.cluster.runs.active_run("t")) == (lost.flag, heir.id)


def test_what_a_crash_left_in_sql_alone_reaches_redis(farm):
    farm.add(seeds=SEEDS)
    cluster = farm.cluster
    run, _ = cluster.ledger.runs.start("t", Cause.START, cluster.runs.now())
    reconcile(cluster)
    assert cluster.runs.switch_of(run.id) is Switch.START
    cluster.ledger.runs.want(run.id, Switch.PAUSE)
    reconcile(cluster)
    assert begin(cluster, run)  # by a slow manager, with what it read long ago
    assert cluster.runs.switch_of(run.id) is Switch.PAUSE


def test_a_manager_frozen_in_a_transaction_loses_its_locks(home, redis_url, mysql_url, monkeypatch):
    with Deployment(home, redis_url, None, mysql_url) as farm:
        run = farm.start(seeds=SEEDS)
        monkeypatch.setattr(database, "SILENT_SECONDS", 2)
        frozen = database.Database(mysql_url, home)
        with pytest.raises(UnavailableError), frozen.write() as db:
            db.execute(text("UPDATE runs SET state = 'lost'"))
            farm.cluster.ledger.runs.want(run.id, Switch.PAUSE)
        frozen.engine.dispose()
        assert states(farm) == [State.PAUSED]
