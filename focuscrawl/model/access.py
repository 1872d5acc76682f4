"""The sections of a task file that say how a site is reached: browser, login and proxies."""

from typing import Literal

from focuscrawl.model.base import Section


class Render(Section):
    pages: Literal["all", "list", "detail"] = "all"


class Login(Section):
    url: str
