"""A request as a user writes it: a seed in a task file, or an entry pushed into Redis."""

import json
from base64 import b64encode
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote_to_bytes, urlencode

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from focuscrawl.model.base import Section
from focuscrawl.model.columns import MAX_COLUMNS
from focuscrawl.model.errors import InputError
from focuscrawl.model.link import SEED_PRIORITY, Kind, Link
from focuscrawl.model.urls import MAX_URL_LENGTH, mend, query_codec, resolve
from focuscrawl.model.values import Cookies, Encoding, Headers, Text, Url, Whole

MAX_OWN_PRIORITY = SEED_PRIORITY - 1  # either way, so that the last seed still goes before links

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
    BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value),
]
_KINDS = {None: Kind.PAGE, "list": Kind.LIST, "detail": Kind.DETAIL}


def seed_link(url: str, kind: Kind = Kind.PAGE, encoding: str = "utf-8") -> Link:
    """The link for a URL that `mend` gave. Its credentials move to a header, out of the records."""
    target = resolve(url, url, encoding)
    if target is None:
        raise ValueError(f"the URL is malformed or longer than {MAX_URL_LENGTH} characters")
    link = Link(target, kind=kind, priority=SEED_PRIORITY, seed=True)
    if "@" in url:
        authority = url.partition("://")[2].partition("/")[0].partition("?")[0].partition("#")[0]
        if credentials := authority.rpartition("@")[0]:
            pair = unquote_to_bytes(credentials if ":" in credentials else credentials + ":")
            link.headers = {"Authorization": f"Basic {b64encode(pair).decode()}"}
    return link


class Request(Section):
    url: str
    method: Method | None = Field(
        default=None, description="Default: POST if there is a body, else GET."
    )
    headers: Headers = Field(default={}, description="Headers of this request alone.")
    cookies: Cookies = Field(default={}, description="Cookies to send, by name.")
    form: dict[str, Text | list[Text]] | None = Field(
        default=None,
        description="Form fields: the body of a POST, or the query with `method: GET`.",
    )
    json_body: JsonValue = Field(default=None, alias="json", description="A body to send as JSON.")
    encoding: Encoding = Field(
        default="utf-8", description="Of the query and the form, such as gbk."
    )
    priority: Whole = Field(
        default=0,
        ge=-MAX_OWN_PRIORITY,
        le=MAX_OWN_PRIORITY,
        description="Higher goes first among seeds.",
    )
    kind: Literal["list", "detail"] | None = Field(
        default=None, description="What the page is. Default: found out from the page."
    )

    def _link(self, url: str, form: Any, data: Any, text: str | None = None) -> Link:
        given = [part for part in (form, data, text) if part is not None]
        if len(given) > 1:
            raise ValueError("give only one of form, json and body")
        method = self.method or ("POST" if given else "GET")
        codec = query_codec(self.encoding)
        body = content_type = None
        try:
            if form is not None:
                query = urlencode(form, doseq=True, encoding=codec)
                if method not in ("GET", "HEAD"):
                    body, content_type = query.encode(), "application/x-www-form-urlencoded"
                elif query:
                    url, hash_, fragment = url.partition("#")
                    joint = "?" if "?" not in url else "" if url.endswith(("?", "&")) else "&"
                    url += joint + query + hash_ + fragment
            elif data is not None:
                body, content_type = _json_bytes(data), "application/json"
            elif text is not None:
                body = text.encode(codec)
        except UnicodeEncodeError as error:
            raise ValueError(unwritable(error, self.encoding)) from None

        link = seed_link(url, _KINDS[self.kind], self.encoding)
        implied = (link.headers or {}) | ({"Content-Type": content_type} if content_type else {})
        own = {name.lower() for name in self.headers}
        headers = {name: value for name, value in implied.items() if name.lower() not in own}
        link.headers = headers | self.headers or None
        link.cookies = dict(self.cookies) or None
        link.method, link.body = method, body or None
        link.priority += self.priority
        return link


def unwritable(error: UnicodeEncodeError, encoding: str) -> str:
    return f"{error.object[error.start]!r} can't be written in {encoding}"


def _json_bytes(data: Any) -> bytes:
    try:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise ValueError("json can't hold NaN or infinity") from None
    return text.encode()


class Seed(Request):
    """A start page that needs more than a URL."""

    url: Url = Field(description="The page's URL.")
    body: str | None = Field(default=None, description="A body to send as it is.")
    fields: dict[str, Text | None] = Field(
        default={},
        max_length=MAX_COLUMNS,
        description="Values that its records get as `source_<name>`. `company` is the employer.",
    )

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        self.link()
        return self

    def link(self) -> Link:
        return self._link(self.url, self.form, self.json_body, self.body)


def link_to(url: str) -> Link:
    """The seed for a URL as a person typed it."""
    try:
        return seed_link(mend(url))
    except ValueError as error:
        raise InputError(f"{url}: {error}") from None
