"""Numbers as people write them: any separators, with scales such as k, 万 and lakh, or in words."""

import re

Number = int | float

MAX_NUMBER = 2**63 - 1  # what BSON holds

# Where a word ends in the scripts that have spaces. `\b` would also fail before a digit or 元.
LETTER = "a-zß-öø-ɏа-џґα-ωά-ώḀ-ỿ"
START = f"(?<![{LETTER}])"
END = f"(?![{LETTER}])"

DIGITS = (
    r"(?:\d{1,3}(?:(?:[ ']|, (?=000))\d{3}(?!\d)){1,5}(?:[.,]\d{1,2}(?!\d))?|\d++(?:[.,]\d++)*+)"
)

_SCALE_WORDS = {
    10**2: "百",
    10**3: "k к 千 천 thousand tsd tausend teur t€ mil mila mille tis tisíc tys tyś тыс тысяч"
    " тис bin"
    " ezer tkr rb ribu nghìn ngàn",
    10**4: "w 万 萬 만",
    10**5: "l lac lacs lakh lakhs lpa लाख",
    10**6: "m mn mm million millions millionen mio mln millones millón milhões milioni млн jt juta"
    " tr triệu 百万 百萬 백만",
    10**7: "cr crore crores 千万 千萬 천만",
    10**8: "亿 億 억",
    10**9: "bn billion mrd млрд",
}
SCALES = {word: scale for scale, words in _SCALE_WORDS.items() for word in words.split()}
_EASTERN = "[百千천백]?[万萬만]|[千천亿億억百]"
_WESTERN = "|".join(sorted((word for word in SCALES if word < "\u2e80"), key=len, reverse=True))
# "m/w/d" is no million, "p/w" no 万, and "1万5千" goes on after its scale.
AMOUNT = re.compile(
    rf"(?P<digits>{DIGITS})(?:[.,]-(?! ?\d))?"
    rf"(?: ?(?P<scale>{_EASTERN}|(?!m/[wfv]|w/[m ]|w [{LETTER}]{{3}})(?:{_WESTERN})"
    rf"(?:{END}|(?<=k)(?=eur|chf|usd|gbp|pln|sek|rmb|pa|pm)))"
    rf"(?:(?:(?<=[万萬만亿億억千천])|(?<=[만억]) )(?P<rest>\d,\d{{3}}|\d{{1,4}})(?![\d.薪个個])"
    rf"(?P<rest_scale>{_EASTERN})?)?)?"
)
_SEPARATOR = re.compile("[.,]")
_POINT_LANGUAGES = ("en", "zh", "ja", "ko", "th", "he", "hi", "ms")

_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen",
    "ein/eine/einem/einer/einen zwei drei vier fünf sechs sieben acht neun zehn",
    "un/une deux trois quatre cinq six sept huit neuf dix",
    "een/één twee drie vier vijf zes zeven acht negen tien",
    "uno/una dos tres cuatro cinco seis siete ocho nueve diez",
    "um/uma dois/duas três quatro cinco seis sete oito nove dez",
    "uno due tre quattro cinque sei sette otto nove dieci",
    "ett/en/et två tre fyra/fire fem sex/seks sju/syv åtta nio tio",
    "jeden/jednoho dva/dwa/dwóch tři/tri/trzy čtyři/cztery pět/päť/pięć",
    "один/одного два/две/двух три/трех/трёх четыре/четырех пять/пяти шесть/шести",
    "bir iki üç dört beş",
)
WORDS = {
    word: value
    for language in _COUNTING
    for value, forms in enumerate(language.split(), 1)
    for word in forms.split("/")
} | {"zero": 0, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_WORD = re.compile(
    r"(?:(twenty|thirty|forty|fifty)[ -](?=one|two|three|four|five|six|seven|eight"
    rf"|nine))?([{LETTER}]+)"
)
_LETTERS = re.compile(f"[{LETTER}]+")
_HAN = dict(zip("零一二三四五六七八九两兩〇", [*range(10), 2, 2, 0], strict=True))
_HAN_NUMBER = re.compile(
    "([一二三四五六七八九]?十)([一二三四五六七八九]?)|[零〇一二三四五六七八九两兩]"
)


def tidy(value: float) -> Number | None:
    """A whole number as an int, and None for what can't be stored."""
    if not abs(value) <= MAX_NUMBER:
        return None
    return int(value) if value == int(value) else value


def language(lang: str | None) -> str:
    """The language of a tag such as pt-BR."""
    return (lang or "").lower().replace("_", "-").partition("-")[0]


def uses_point(lang: str | None) -> bool:
    """Whether the language is known to write a decimal point, not a comma."""
    return language(lang) in _POINT_LANGUAGES


def read_digits(digits: str, point: str = "") -> Number | None:
    """The value of a match of DIGITS. In 1.234 and 1,234 the mark groups, unless it is `point`."""
    digits = digits.replace(" ", "").replace("'", "")
    if len(digits) > 30:
        return None
    *groups, last = _SEPARATOR.split(digits)
    if not groups:
        return int(last)
    mark = digits[-len(last) - 1]
    alone = digits.count(mark) == 1
    if len(groups) > 1 and any(len(group) not in (2, 3) for group in groups[1:]):
        return None  # a date or a version
    whole = "".join(groups)
    if len(last) == 3 and not alone:
        return int(whole + last)
    if len(last) == 3 and len(groups) == 1 and mark != point and int(whole) and len(whole) < 5:
        return int(whole + last)
    if not alone and len(groups[-1]) != 3:
        return None
    return float(f"{whole}.{last}")


def read_amount(match: re.Match[str], point: str = "") -> tuple[Number, int] | None:
    """The number and the scale of a match of AMOUNT."""
    scale = SCALES.get(match["scale"], 1)
    value = read_digits(match["digits"], "." if scale > 1 and not point else point)
    if value is None:
        return None
    if rest := match["rest"]:
        # A lone digit counts in the next lower place: 1万5 is 15,000.
        unit = SCALES.get(match["rest_scale"]) or (scale // 10 if len(rest) == 1 else 1)
        value += int(rest.replace(",", "")) * unit / scale
    return value, scale


def with_digits(text: str) -> str:
    """The phrase with its small numbers in digits: "twenty-one" and 二十一 become 21."""
    if not WORDS.keys().isdisjoint(_LETTERS.findall(text)):
        text = _WORD.sub(_word, text)
    return text if text.isascii() else _HAN_NUMBER.sub(_han, text)


def _word(match: re.Match[str]) -> str:
    value = WORDS.get(match[2])
    return match[0] if value is None else str(value + WORDS.get(match[1], 0))


def _han(match: re.Match[str]) -> str:
    if not match[1]:
        return str(_HAN[match[0]])
    return str(_HAN.get(match[1][0], 1) * 10 + _HAN.get(match[2], 0))
