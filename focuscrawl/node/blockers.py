"""Says in `status` and the log why a node can't work on a task, for as long as that is so."""

import asyncio
import logging
from typing import NoReturn

from focuscrawl.fetch.errors import NotNow
from focuscrawl.model.variables import VariableError, expand
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 1.0


class NodeBlocked(NotNow):
    """This node's means of reaching the site failed, so the site has no part in it."""


async def report_blocker(node: Node, visit: Visit, why: str) -> NoReturn:
    """Hand the lease back, not so fast that the node spins."""
    task = visit.task.name
    if task not in node.waiting:
        logger.warning("The task %s waits: %s", task, why)
        node.loop.call_later(PAUSE_SECONDS, _forget_with_run, node, task, visit.lease.run)
    node.waiting[task] = why
    await asyncio.sleep(PAUSE_SECONDS)
    raise NodeBlocked


def clear_blocker(node: Node, task: str, why: str) -> None:
    """The reason that starts with `why` is over."""
    if node.waiting.get(task, "").startswith(why):
        del node.waiting[task]
        logger.info("The task %s goes on", task)


def _forget_with_run(node: Node, task: str, run: str) -> None:
    if run not in node.active:
        node.waiting.pop(task, None)
    elif task in node.waiting:
        node.loop.call_later(PAUSE_SECONDS, _forget_with_run, node, task, run)


async def with_variables(node: Node, visit: Visit, values: dict[str, str]) -> dict[str, str]:
    """If this node lacks one, the page is left to a node that has it."""
    try:
        return {name: expand(value) for name, value in values.items()}
    except VariableError as error:
        await report_blocker(node, visit, str(error))
