"""The sections of a task file that say how a site is reached: browser, login and proxies."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from focuscrawl.model.base import Section
from focuscrawl.model.proxies import check_proxy, names_file, read_proxy_file
from focuscrawl.model.selectors import compile_css
from focuscrawl.model.values import Duration, Headers, OneOrMore, Text, Url, Whole, as_list
from focuscrawl.model.variables import check_variables

DRAWN_WITHOUT_BROWSER = "a script draws the page, and that needs a browser"


def _element(selector: str) -> str:
    if "::" in selector or selector.startswith(("/", "(")):
        raise ValueError("should be a CSS selector of an element, with no ::text or ::attr()")
    compile_css(selector)
    return selector


def _with_variables(values: dict[str, str]) -> dict[str, str]:
    for value in values.values():
        check_variables(value)
    return values


def _phrase(text: str) -> str:
    if not text.strip():
        raise ValueError("should not be empty")
    return text


def _listed(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str) and names_file(value):
        return read_proxy_file(value, (info.context or {}).get("folder"))
    return as_list(value)


Element = Annotated[str, Field(min_length=1), AfterValidator(_element)]
Phrases = Annotated[list[Annotated[str, AfterValidator(_phrase)]], OneOrMore]
TaskHeaders = Annotated[Headers, AfterValidator(_with_variables)]
Proxies = Annotated[
    list[Annotated[str, AfterValidator(check_proxy)]],
    BeforeValidator(_listed),
    AfterValidator(lambda proxies: list(dict.fromkeys(proxies))),
]


class Render(Section):
    """How pages are loaded in a browser."""

    pages: Literal["all", "list", "detail"] = Field(
        default="all", description="Which pages need the browser."
    )
    wait_for: Element | None = Field(
        default=None, description="An element that is there when the page is ready."
    )
    wait: Annotated[float, Field(gt=0, le=600, allow_inf_nan=False), Duration] = Field(
        default=10, description="The most seconds to wait for that, or for the page to go quiet."
    )
    scroll: bool = Field(default=False, description="Scroll down until nothing more appears.")
    click: Element | None = Field(
        default=None, description='A "load more" button, clicked until nothing more appears.'
    )
    max_steps: Whole = Field(
        default=100, ge=1, le=10_000, description="The most scrolls or clicks on one page."
    )


# None is the default: `auto` for a `jobsite` task with no `list` rules, and else `false`.
RenderKey = bool | Literal["auto"] | Render | None


class Login(Section):
    """A form login, made once for all nodes."""

    url: Url = Field(description="The page that holds the form.")
    fields: Annotated[dict[str, Text], Field(min_length=1), AfterValidator(_with_variables)] = (
        Field(description="What to fill in, by name. `${NAME}` is read from the environment.")
    )
    browser: bool = Field(default=False, description="Fill in the form in a browser.")
    form: Element | None = Field(
        default=None, description="The form. Default: the one that has the fields."
    )
    submit: Element | None = Field(default=None, description="The button that sends it.")
    logged_in: Element | None = Field(
        default=None, description="An element of the page that follows a successful login."
    )
    logged_out: Element | None = Field(
        default=None, description="An element that pages have only when the login has expired."
    )
    logged_out_text: Phrases = Field(default=[], description="Text that says the same.")

    @model_validator(mode="after")
    def _selectors_need_a_browser(self) -> Self:
        if not self.browser and any(map(is_selector, self.fields)):
            raise ValueError("a field is given by its name; a selector needs `browser: true`")
        return self


def is_selector(field: str) -> bool:
    return field.startswith(("#", "[", "input[", "input.", "input#"))
