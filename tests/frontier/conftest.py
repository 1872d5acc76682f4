import pytest

from tests.support.frontier import Frontier
from tests.support.servers import RedisServer


@pytest.fixture
def frontier(redis_url):
    made = Frontier(redis_url)
    yield made
    made.redis.close()


@pytest.fixture
def own_frontier(tmp_path):
    """On a Redis that the test may stop or reconfigure: `own_frontier.server`."""
    with RedisServer(tmp_path / "redis") as server:
        made = Frontier(server.url)
        made.server = server
        yield made
        made.redis.close()
