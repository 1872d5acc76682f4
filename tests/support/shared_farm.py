"""A cluster whose processes serve all the tests of a module, each of which names its own task."""

from contextlib import ExitStack, contextmanager

from tests.support.deployment import Deployment
from tests.support.servers import RedisServer


@contextmanager
def shared_farm(tmp_path_factory, spiders=("jobsite",), mongo_url=None, mysql_url=None):
    """With a node for each spider, a parser and a filter. Its Redis is its own."""
    with ExitStack() as stack:
        redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
        stack.callback(redis.kill)
        home = tmp_path_factory.mktemp("home")
        farm = stack.enter_context(Deployment(home, redis.url, mongo_url, mysql_url))
        farm.cluster.join()
        commands = [
            *(("python", "-m", "focuscrawl.cli.run_node", name) for name in spiders),
            ("focuscrawl", "parser", *spiders),
            ("focuscrawl", "filter"),
        ]
        for process in [farm.spawn(*command) for command in commands]:
            farm.until_serving(process)
        yield farm
