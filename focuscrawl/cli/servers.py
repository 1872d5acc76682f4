"""`focuscrawl up` and `down`."""

import shlex
from typing import Annotated

import typer

from focuscrawl.cli.common import say


def up(
    full: Annotated[bool, typer.Option("--full", help="Also MongoDB and MySQL.")] = False,
) -> None:
    """Start local servers, and print their settings. Use: eval "$(focuscrawl up)" """
    from focuscrawl.local import stack
    from focuscrawl.model.config import Config

    for name, value in stack.up(Config.from_env().home, full).items():
        print(f"export {name}={shlex.quote(value)}")


def down() -> None:
    """Stop the servers that `up` started. Their data stays."""
    from focuscrawl.local import stack
    from focuscrawl.model.config import Config

    stack.down(Config.from_env().home)
    say("The local servers are down.")
