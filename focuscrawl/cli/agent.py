"""`focuscrawl agent`: downloads for a cluster from another machine."""

import os
import re
import signal
from typing import Annotated
from urllib.parse import urlsplit

import typer

from focuscrawl.cli.common import say
from focuscrawl.model.errors import InputError


def agent(
    server: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="FOCUSCRAWL_AGENT_SERVER",
            help="Where the cluster's `focuscrawl web` listens.",
        ),
    ],
    concurrency: Annotated[
        int, typer.Option(min=1, max=1024, help="How many requests it takes at once.")
    ] = 16,
    name: Annotated[
        str | None, typer.Option(help="Its label in the monitor. Default: the machine's name.")
    ] = None,
) -> None:
    """Download pages for tasks with `fetch_by: agents`. Needs FOCUSCRAWL_AGENT_TOKEN, no Redis."""
    import asyncio
    import secrets
    import socket

    _check_server(server)
    token = os.environ.get("FOCUSCRAWL_AGENT_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError("set FOCUSCRAWL_AGENT_TOKEN to the same token as on the server")
    if name is not None and not re.fullmatch(r"[\w.-]{1,40}", name):
        raise InputError("--name takes up to 40 letters, digits, '-', '_' and '.'")
    label = name or re.sub(r"[^\w-]", "-", socket.gethostname().split(".")[0][:24])
    asyncio.run(_run(server, token, f"{label}-{os.getpid()}-{secrets.token_hex(3)}", concurrency))


def _check_server(server: str) -> None:
    try:
        parts = urlsplit(server)
        good = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        good = False
    if not good or parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError("--server takes a URL with no login, such as https://crawl.example.com")
    if parts.scheme == "http" and not re.fullmatch(
        r"localhost|::1|127[.\d]+", parts.hostname or ""
    ):
        say("warning: over http, the token and the pages are readable on the way. Use https.")


async def _run(server: str, token: str, name: str, concurrency: int) -> None:
    import asyncio

    from focuscrawl import logs
    from focuscrawl.agents.agent import Agent
    from focuscrawl.agents.uplink import Uplink

    logs.start(name)
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with Uplink(server, token) as uplink:
        await Agent(uplink, name, concurrency).run(stop)
