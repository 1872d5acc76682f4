"""One spelling for the names that are looked up in a table."""

import re
import unicodedata
from functools import cache

from focuscrawl.model.resources import data_folder

DATA = data_folder("clean/data")

_NOT_LETTER = re.compile(r"[\W_]+")
_SAINT = re.compile(r"\b(?:sainte?|sankt|ste)\b")
_FORT = re.compile(r"\bft\b")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
HAN = re.compile("[\u3400-\u9fff]")


@cache
def _traditional() -> tuple[re.Pattern[str], dict[str, str]]:
    traditional, simple = (DATA / "simplified.txt").read_text("utf-8").splitlines()[-2:]
    return re.compile(f"[{traditional}]"), dict(zip(traditional, simple, strict=True))


def simplified(text: str) -> str:
    """The text with its traditional Chinese characters simplified, one for one."""
    if text.isascii():
        return text
    characters, simpler = _traditional()
    return characters.sub(lambda found: simpler[found[0]], text)


def place_key(name: str) -> str:
    """A place's name without case, accents, spaces or marks: "St. Gallen" is "Sankt Gallen"."""
    name = name.casefold()
    if not name.isascii():
        name = unicodedata.normalize("NFKD", simplified(name).translate(_STROKED))
    return _NOT_LETTER.sub("", _FORT.sub("fort", _SAINT.sub("st", name)))
