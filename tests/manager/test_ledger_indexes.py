"""The manager's loops and the commands scan no table that grows with a task's history."""

import re

from sqlalchemy import event

from focuscrawl.manager import control, failures, review, starter, status
from focuscrawl.manager.clear_observer import clear_ended_runs
from focuscrawl.manager.sources import report
from focuscrawl.manager.state_observer import copy_state
from focuscrawl.manager.webhooks import send_due_reports
from tests.support.pages import serve_pages

SCAN = re.compile(r"SCAN (runs|pushes|notes|skips|samples|sources|seed_parts)")


def test_no_query_scans_the_history(farm, site):
    serve_pages(site)
    node = farm.node("website")
    farm.run(spider="website", seeds=[site.url("/page/1"), site.url("/dead")], schedule="@daily")
    node.terminate()
    node.wait()

    cluster, queries = farm.cluster, {}
    engine = cluster.ledger.database.engine

    @event.listens_for(engine, "before_cursor_execute")
    def note(connection, cursor, sql, values, context, many):
        if sql.startswith(("SELECT", "UPDATE", "DELETE")) and not many:
            queries[sql] = values

    run = cluster.ledger.runs.latest("t")
    review.judge(cluster, run, cluster.task("t"), run.counters)
    assert len(list(report.lines(cluster, "t"))) == 2
    assert cluster.ledger.history.failures_of(run.id, [2])
    failures.why(cluster, "t", site.url("/dead"))
    assert failures.retry(cluster, "t") == 1
    for loop in (starter.start_due_runs, starter.reconcile, copy_state, send_due_reports):
        loop(cluster)
    status.all_statuses(cluster)
    control.pause(cluster, "t")
    control.stop(cluster, "t")
    clear_ended_runs(cluster, linger=0)

    assert len(queries) > 20
    with engine.connect() as db:
        plans = {
            sql: [row[3] for row in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)]
            for sql, values in queries.items()
        }
    assert {sql: plan for sql, plan in plans.items() if any(map(SCAN.match, plan))} == {}
