"""`${VARIABLE}` in a task: a secret that stays in each node's environment."""

import os
import re
from collections.abc import Callable

from focuscrawl.model.errors import InputError

VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}", re.ASCII)
# Whoever can write a task could otherwise have the cluster's own keys sent to any site.
_RESERVED = re.compile(
    r"FOCUSCRAWL_(\w*_)?(URL|TOKENS?|PASSWORD|SECRET|KEY)(_\w*)?|(REDIS|MONGO|MYSQL)_URL", re.I
)


class VariableError(InputError):
    """The text names the variable, and never its value."""


def check_variables(text: str) -> str:
    for escaped, name in VARIABLE.findall(text):
        if not escaped and _RESERVED.fullmatch(name):
            raise ValueError(_refusal(name))
    return text


def expand(text: str, quote: Callable[[str], str] = str) -> str:
    """Each `${NAME}` becomes its quoted value, and `$${NAME}` a literal `${NAME}`."""

    def value(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if _RESERVED.fullmatch(name):
            raise VariableError(_refusal(name))
        # A value that was read from a file often ends with a line break.
        if not (found := os.environ.get(name, "").strip("\r\n")):
            raise VariableError(f"the environment variable {name} isn't set")
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]", found):
            raise VariableError(
                f"the environment variable {name} holds a line break, or something that isn't text"
            )
        return quote(found)

    return VARIABLE.sub(value, text) if "${" in text else text


def _refusal(name: str) -> str:
    return f"{name} is one of focuscrawl's own settings, which a task may not read"
