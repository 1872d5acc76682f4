"""`focuscrawl web`"""

import os
from typing import Annotated

import typer

from focuscrawl.cli.common import on_signals, open_cluster, say


def web(
    host: Annotated[
        str, typer.Option(help="The address. Any but loopback needs FOCUSCRAWL_WEB_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8700,
) -> None:
    """Serve the monitor, the HTTP API and metrics. It runs a manager too."""
    from focuscrawl import logs
    from focuscrawl.cli.own_nodes import OwnNodes
    from focuscrawl.cli.supervisor import follow_parent
    from focuscrawl.manager.manager import Manager
    from focuscrawl.web.app import create_app
    from focuscrawl.web.server import serving

    stop = on_signals()
    follow_parent()
    logs.start()
    token = os.environ.get("FOCUSCRAWL_WEB_TOKEN", "").strip()
    names = os.environ.get("FOCUSCRAWL_WEB_HOSTS", "").split(",")
    with open_cluster() as cluster, OwnNodes() as nodes:
        app = create_app(cluster, host=host, token=token, names=names, local_nodes=nodes)
        with serving(app, host, port) as url:
            say(f"The monitor is at {url}")
            # It serves while a server is down, as that is when it is wanted most.
            if cluster.join_when_up(stop):
                with Manager(cluster):
                    while not stop.wait(0.5):
                        nodes.check()
