"""Text as a person would read it: no markup, no invisible characters, one width of letters."""

import re
import unicodedata
from collections.abc import Callable
from html import unescape
from html.entities import html5

# The parsers read no more than this of a value, which bounds their work.
MAX_PHRASE = 400
_MAX_VALUES = 100  # of a list

_INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffc\ufffe\uffff"
)
# Radicals and ligatures from PDFs, full-width forms but for Chinese punctuation, half-width kana
# and the "bold" letters of social sites.
_VARIANTS = (
    "\u2f00-\u2fd5\ufb00-\ufb06\uff02-\uff07\uff0a\uff0b\uff0d-\uff19\uff1c-\uff1e\uff20-\uff5a"
    "\uff61-\uff9f\U0001d400-\U0001d7ff"
)
_WORD_BULLETS = "\uf0a7\uf0b7\uf0d8\uf0fc"
_JOINERS = "\u200c\u200d"
_ODD = re.compile(f"[{_INVISIBLE}{_VARIANTS}{_WORD_BULLETS}{_JOINERS}\u0300-\u036f]")
_INVISIBLES = re.compile(f"[{_INVISIBLE}]+")
_VARIANT_RUN = re.compile(f"[{_VARIANTS}]+")
_WORD_BULLET = re.compile(f"[{_WORD_BULLETS}]")
# A joiner has a meaning only after an Arabic or Indic letter, or inside an emoji.
_IDLE_JOINER = re.compile(
    f"(?<![\u0600-\u0dff\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])[{_JOINERS}]"
)
_ACCENTED = re.compile("[^\u0300-\u036f][\u0300-\u036f]{1,3}")
_PRINTABLE = bytes(range(32, 127))
_CONTROLS = bytes([*range(9), *range(14, 28), 127])

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
# No part of a tag may hold "<", so a failed match ends where the next one starts.
_TAG = re.compile(r"""<(/?[A-Za-z][\w:-]*+)(?:[\s/](?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)?>""")
_NAMES = (
    "p|div|span|ul|ol|li|dl|dd|b|i|u|a|em|strong|font|h[1-6]|table|tr|td|section|article|main|body"
    "|html|pre|code|blockquote|script|style|img|mark|small|sup|sub|center|label|header|footer"
)
# Text may mention a <div> or hold a List<String>, so it takes more than that to be HTML.
_MARKUP = re.compile(
    rf"<(?:/(?:{_NAMES})\s?>|/?(?:br|hr)\s?/?>|(?:p|li)>|(?:{_NAMES}|br)\s{{1,9}}[\w:-]{{1,40}}=)",
    re.I,
)
_ESCAPED = re.compile(
    (
        rf"&(?:amp;)?(?:lt|#0?60|#x3c);(?:/(?:{_NAMES})|br\s?/?|p|li)(?:>|&(?:amp;)?(?:gt"
        r"|#0?62|#x3e);)"
    ),
    re.I,
)
_HIDDEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|noscript|template|svg|head|select)(?=[\s>])[^<>]*+(?<!/)>"
    r".*?(?:</\1\s*>|\Z)|!\[CDATA\[|[!?][a-z\[][^<>]*+>)",
    re.I | re.S,
)
_HIGHLIGHT = re.compile(r"<(em|mark|span|font|strong|b)(?:\s[^<>]*+)?>([^<]*+)</\1>", re.I)
_PARAGRAPHS = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "blockquote", "section", "article",
               "dl", "hr", "pre", "figure", "header", "footer")  # fmt: skip
_LINES = ("div", "tr", "dt", "dd", "li", "ul", "ol", "address", "caption", "main", "aside", "nav",
          "form", "center", "summary", "details", "figcaption", "fieldset", "br",
          "option")  # fmt: skip
BREAKS = {
    slash + name: size
    for size, names in ((2, _PARAGRAPHS), (1, _LINES), (0, ("td", "th")))
    for name in names
    for slash in ("", "/")
}
_BLANK_LINES = re.compile(r"\n\n\n+")
_BULLETS = ("- ", "•", "·", "* ", "●", "▪")
_MAX_INDENT = 6
_PLAIN = {ord(dash): "-" for dash in "‐‑‒–—―−"} | {ord(quote): "'" for quote in "’‘`ʼ"}
_PLAIN |= {0x307: "", 0x200C: "", 0x200D: "", ord("〜"): "~", ord("∼"): "~", ord("⁄"): "/"}


def clean_text(text: str) -> str:
    """The text on one line."""
    return " ".join(_regular(text).split())


def clean_label(text: str) -> str:
    """A short value on one line, without the entities and highlighting that APIs leave in it."""
    if "</" in text:
        text = _HIGHLIGHT.sub(r"\2", text)
    return clean_text(_decode(_decode(text)))


def clean_lines(text: str) -> str:
    """The text with its line breaks, and at most one empty line in a row."""
    lines = [" ".join(line.split()) for line in _regular(text).splitlines()]
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def phrase(text: str) -> str:
    """The start of a value in the one spelling that the parsers' patterns are written for."""
    text = text[: MAX_PHRASE * 20]
    if "<" in text or "&" in text:
        text = html_to_text(text)
    text = clean_text(text)[:MAX_PHRASE]
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).lower().translate(_PLAIN)


def words_of(value: object) -> str:
    """A value, or a list of them, as one phrase."""
    if isinstance(value, list | tuple):
        value = "; ".join(item for item in value[:_MAX_VALUES] if isinstance(item, str))
    return phrase(value).replace("_", " ").replace("-", " ") if isinstance(value, str) else ""


def storable(text: str) -> str:
    """The text without NUL, lone surrogates and other characters that show nothing."""
    return _INVISIBLES.sub("", text)


def html_to_text(html: str, *, unescape: bool = True) -> str:
    """Paragraphs apart by an empty line and list items on lines of their own.

    HTML that was escaped once or twice is unescaped first. Plain text keeps its line breaks.
    """
    for _ in range(2 if unescape else 0):
        if "&" not in html or not _is_escaped(html):
            break
        html = _decode(html)
    if "<" not in html or not _MARKUP.search(html):
        return clean_lines(_decode(html.removeprefix("<![CDATA[").removesuffix("]]>")))
    if "<![CDATA[" in html:
        html = html.replace("]]>", "")
    parts = _TAG.split(_HIDDEN.sub("", _regular(html)))
    if not any(tag.lower() in BREAKS for tag in parts[1::2]):
        return clean_lines(_decode("".join(parts[::2])))
    return lay_out(parts, _unescaped)


def _is_escaped(html: str) -> bool:
    if "lt;" not in html and "&#" not in html:
        return False
    escaped = len(_ESCAPED.findall(html))
    # Real HTML may quote a few tags, and may also wrap a whole escaped document.
    return escaped > 0 and (escaped > html.count("<") or not _MARKUP.search(html))


def _unescaped(text: str) -> str:
    return _regular(_decode(text)) if "&" in text else text


def lay_out(parts: list[str], mend: Callable[[str], str] = str, *, bullets: bool = True) -> str:
    """Join texts and tag names ("p", "/p"), which alternate, into lines that `mend` has seen."""
    out: list[str] = []
    lists: list[int] = []  # for each open list, its next number, or 0 if it has bullets
    line, gap, marker, in_pre = [parts[0]], 0, "", False
    for tag, after in zip([*parts[1::2], "p"], [*parts[2::2], ""], strict=True):
        tag = tag.lower()
        size = BREAKS.get(tag)
        if not size:
            line.append(after if size is None else " " + after)
            continue
        text, line = mend("".join(line)), [after]
        if text:
            text = text.strip("\r\n").rstrip() if in_pre else " ".join(text.split())
        if text:
            if marker and text.startswith(_BULLETS):
                marker = ""
            out += ("\n" * gap, marker, text)
            gap, marker = 0, ""
        if tag in ("br", "/br"):
            size = min(gap + 1, 2)
        elif tag == "li" and bullets:
            number = lists[-1] if lists else 0
            indent = "  " * min(len(lists) - 1, _MAX_INDENT)
            marker = f"{indent}{number}. " if number else f"{indent}- "
            if number:
                lists[-1] += 1
        elif tag == "/li":
            marker = ""
        elif tag in ("ul", "ol"):
            lists.append(int(tag == "ol"))
        elif tag in ("/ul", "/ol"):
            del lists[-1:]
            size = 2
        elif tag in ("pre", "/pre"):
            in_pre = tag == "pre"
        gap = max(gap, 1 if lists else size)
    return "".join(out).strip()


def _decode(text: str) -> str:
    """Decode only whole entities: the &copy of "?a=1&copy=2" is none."""
    return _ENTITY.sub(_entity, text) if "&" in text else text


def _entity(match: re.Match[str]) -> str:
    entity = match[0]
    return unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def _regular(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _CONTROLS).decode()
    # Western text has few characters that aren't printable ASCII, and only those can be odd.
    rest = text.encode(errors="surrogatepass").translate(None, _PRINTABLE)
    if not _ODD.search(rest.decode(errors="surrogatepass")):
        return text
    text = _WORD_BULLET.sub("•", _IDLE_JOINER.sub("", storable(text)))
    text = _VARIANT_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return _ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)
