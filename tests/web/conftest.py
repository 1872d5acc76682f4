from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from focuscrawl.demo.board import Board
from tests.support.deployment import Deployment
from tests.support.monitor import crawl_board_twice, crawl_markup, monitor
from tests.support.servers import RedisServer
from tests.support.site import Site


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A node, a monitor, and the finished tasks `acme` and `odd`, which tests leave alone."""
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(tmp_path_factory.mktemp("redis")))
        farm = stack.enter_context(Deployment(tmp_path_factory.mktemp("home"), redis.url))
        board, site = stack.enter_context(Board(jobs=60)), stack.enter_context(Site())
        node = farm.node(env={"FOCUSCRAWL_LOG_FORMAT": "json"})
        changed = crawl_board_twice(farm, board)
        crawl_markup(farm, site)
        client = stack.enter_context(monitor(farm.cluster))
        yield SimpleNamespace(
            farm=farm, board=board, site=site, node=node, changed=changed, client=client
        )


@pytest.fixture
def client(farm):
    """A monitor of an empty cluster with no node."""
    with monitor(farm.cluster) as client:
        yield client
