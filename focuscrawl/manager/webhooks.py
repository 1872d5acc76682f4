"""Reports ended runs to their tasks' webhooks, at least once."""

import base64
import http.client
import json
import logging
from contextlib import closing
from urllib.parse import unquote, urlsplit

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import describe
from focuscrawl.model.page import USER_AGENT

logger = logging.getLogger(__name__)

TRIES = 12  # 1 s apart at first, then twice as long each time: over half an hour in all
TIMEOUT = 10


def send_due_reports(cluster: Cluster) -> None:
    runs = cluster.ledger.runs
    for run_id, tries in runs.webhooks_due(cluster.now() + 1):
        run, task = runs.with_task(run_id) or (None, None)
        if not run or not task or not task.webhook:
            continue
        # Booked before it is made, so that a crash meanwhile leads to another try.
        if not runs.move_webhook(run_id, tries, cluster.runs.now() + 3000 * TIMEOUT):
            continue
        fault = _post(task.webhook, describe(run, run.counters))
        again = fault and tries + 1 < TRIES
        runs.set_webhook(run_id, cluster.runs.now() + 1000 * 2**tries if again else None)
        if fault:
            # A webhook's path is often its secret, so only the host is named.
            host, plan = urlsplit(task.webhook).hostname, "will try again" if again else "gave up"
            logger.warning("The webhook at %s for run %s: %s; %s", host, run_id, fault, plan)


def _post(url: str, report: dict[str, object]) -> str | None:
    """What went wrong, if anything. Redirects are not followed."""
    parts = urlsplit(url)
    headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    try:
        with closing(kind(parts.hostname or "", parts.port, timeout=TIMEOUT)) as connection:
            connection.request("POST", target, json.dumps(report).encode(), headers)
            status = connection.getresponse().status
    except (OSError, ValueError, http.client.HTTPException) as error:
        return getattr(error, "strerror", None) or type(error).__name__
    return None if 200 <= status < 300 else f"HTTP {status}"
