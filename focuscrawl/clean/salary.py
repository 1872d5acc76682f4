"""Pay as job sites write it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from focuscrawl.clean.currency import SIGN, THREE_DECIMALS, currency_of, is_chinese
from focuscrawl.clean.numbers import AMOUNT, END, LETTER, START, Number, read_amount, tidy
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.periods import period_at, period_in
from focuscrawl.clean.text import phrase

MAX_PAY = 10**13


@dataclass(frozen=True, slots=True)
class Salary:
    """One amount is both `min` and `max`; an open end is None."""

    min: Number | None
    max: Number | None
    currency: str | None = None  # ISO 4217
    period: str | None = None  # hour, day, week, month or year
    months: Number | None = None  # payments a year, as in 13薪


class _Amount(NamedTuple):
    start: int  # with its currency signs
    end: int
    number: Number
    scale: int
    signs: list[str]
    grouped: bool  # has a separator, which postcodes and grades lack

    @property
    def value(self) -> Number:
        return self.number * self.scale


_MONTHS = lazy(
    r"(?<![\d.])([12]\d(?:\.\d)?) ?(?:薪(?![资資水酬])|[个個]月薪|pagas|mensilità"
    r"|(?:monats)?gehälter|salários)"
    r"|(?:[x×*]|sur|保障年薪|保底) ?(1[2-9]|2[0-4])(?![\d.,]|k| ?h)(?: ?(?:mois|[个個]月|months))?"
)
_GRADE_WORDS = (
    "bands?|grades?|level|scale|points?|spine|scp|step|tier|range(?= [a-z])|zone|gs|gl"
    "|afc|nhs|mps|ups|schaal|trede|fwg"
    "|salarisschaal|functiegroep|tv-?l|tv-?h|tvöd|vka|eg|entgeltgruppe|besoldungsgruppe"
    "|stufe|livello"
    "|nivel|grupo|échelon|indice|coefficient|třída|ref|id|tel|phone|zip|postcode|plz"
    "|iso|year(?= \\d\\b)"
)
_GRADE = lazy(rf"{START}(?:{_GRADE_WORDS})(?:[ .:#-]{{1,2}}(?:equivalent )?[a-z]?| ?)$")
_GLUED = lazy(rf"(?<![{LETTER}])(?!(?:to|of|ca|ab|od|do|da|de|от|до|upto|max|min)$)[{LETTER}]+$")
# What follows a number that counts something else.
_COUNT = lazy(
    r"(?:\+? ?(?:(?:-|to|à|bis|tot|/) ?\d[\d.,]* ?)?-?)(?:%|(?:hours|hrs|h|hr"
    r"|hour(?= week)|days|weeks|months?|years?|yrs|"
    r"nights|shifts|sessions|pas|wte|fte|uur|stunden|std|wochenstunden|tage|heures|jours"
    r"|mois|ans|jahre|horas|ore|hodin"
    rf"|godzin|часов|am){END}|[个個]月|小[时時]|[天日岁歲人名年月薪险險点號号]|時間|ヶ月|시간)"
    rf"|(?:st|nd|rd|th|er|e|ème|[a-d]){END}|:\d\d|/\d\d?/\d"
)
_PENSION = lazy(r"401 ?\(?k|403 ?\(?b")
_JOINT = lazy(
    r"[ .]*(?:-+|~|->|(?:(?:-|,|rising|increasing) ?)?(?:to|up ?to)|à|a|á|au|bis(?: zu)?"
    r"|tot(?: maximaal| max\.?)?"
    r"|t/m|até|hasta|al|ai|fino a|do|až|до|till?|ila|đến|tới|sampai|hingga|s/d|至|到"
    r"|から|ー|一|에서|(?:- ?)?max(?:imum|imaal)?[.:]?)[ .]*"
)
_AND = lazy(r" ?(?:and|&|et|und|en|y|e|i|och|og|ile|и)(?: maximaal)? ?")
_BETWEEN = lazy(
    rf"{START}(?:between|entre|zwischen|tussen|tra|fra|mezi|między|mell[aeo][nm]|minimaal"
    rf"|range){END}"
)
_AFTER_LOW = lazy(
    r" ?(?:(?:gross|brutto|brut|bruto|net|netto|min|以上"
    rf"|이상)\.? ?)?(?:/ ?[{LETTER}月年天日时時小]{{1,6}}\.?|(?:per|an?|par"
    rf"|pro) [{LETTER}]{{2,6}}"
    r"|p[./]?[ahdwm]\.?|annually|hourly|monthly)?(?: ?\(?pro[ -]rata\)?)?"
)
_FILLER = (
    r"(?:[ :.(]|of|de|di|von|van|salary|pay|gross|brutto|bruto|circa|ca|ote"
    rf"|[月年时時日]薪|{SIGN.pattern})*$"
)
_FROM = lazy(
    rf"(?:{START}(?:from|starting(?: at| from)?|starts? at|min|minimum|at least|above"
    r"|over|more than|upwards of|in excess of|ab|mindestens"
    r"|mind|mindestgehalt|über|à partir|a partir|dès|plus de|vanaf|minimaal|desde|más de"
    r"|mínimo|acima|da|a partire da|oltre|od|от|від|från|fra"
    r"|alkaen|en az|từ|trên|mulai|de la|peste)|[>≥]=?|最低|至少|不低于|起薪|保底|최소)" + _FILLER
)
_UP_TO = lazy(
    rf"(?:{START}(?:up[ -]?to|to|max|maximum|under|below|less than|not exceeding"
    r"|bis(?: zu)?|maximal|jusqu'? ?[àa]|moins de|tot|maximaal"
    r"|hasta|menos de|máximo|até|fino a|do|až|до|upp till|op til|opptil|inntil|en fazla"
    r"|tới|đến|dưới|hingga|până la)"
    r"|[<≤]=?|~|最高|最多|不超过|高达|可达|上限|최대)" + _FILLER
)
_OR_MORE = lazy(
    r"\+(?! ?(?:[£$€\d]|[a-z一-鿿]{2}))|\+ (?=per |an? |p\.?a|dep|doe|ote|neg)|\+(?= )"
    r"| ?(?:/ ?[月年天]|\(?含\)?|[或及])*(?:以上|起|이상|부터|から|~ ?(?:$|[(+※/]))"
    r"| ?(?:and (?:up|above|over)|or (?:more|above|higher)|& above|upwards|onwards?"
    r"|minimum|et plus|ou plus|und mehr|o más|ou mais|и выше"
    r"|a více|ve üzeri|trở lên|ขึ้นไป|plus$)|-t[óő]l"
)
_OR_LESS = lazy(
    r" ?(?:/ ?[月年天]|[或及])*(?:以下|以内|以內|まで|이하|까지)| ?(?:(?:or|and) (?:less"
    r"|below|under)|max(?:imum)?\b(?![.: ]*\S*\d)|'?[ydt]?[ae] kadar)"
)
_EXTRA_AFTER = lazy(
    r" ?(?:(?:welcome|sign(?:ing)?[ -]?(?:on|up)?|joining|retention|relocation|referral"
    r"|car|annual|travel) )?(?:bonus|allowance|golden hello)"
)
_EXTRA_BEFORE = lazy(
    r"(?:(?:bonus|allowance|[a-z] plus|[a-z] \+)(?: of| up to)?|\btlr ?\w{0,2}):? ?\(?$"
    r"|(?:补贴|补助|奖金|餐补|房补|津貼|獎金):? ?$"
)
_PAY_WORD = lazy(
    r"salar|pay|wage|gross|ctc|ote\b|stipend|compensation|remunera|rémunéra|gehalt|lohn"
    r"|vergütung|brut|nett|loon"
    r"|sueldo|stipendio|mzda|plat\b|wynagrodz|зарплат|з/п|оклад|на руки|lön|løn|maaş|薪"
    r"|工资|待遇|給|급여|negotia"
)
_ANY_WORD = lazy(r"[^\W\d]{2}")
_HOURS = lazy(
    r"\d[\d.,]* ?-?(?:hours?|hrs?|h|days?|uur|stunden|std\.?|heures|horas|ore|天"
    r"|小时)(?: ?/ ?| (?:per|a|pro|par|por|p/) ?| )?"
    r"(?:week(?:ly)?|wk|pw|w\b|woche|semaine|semana(?:les)?|day|周)"
)
# A period that belongs to the holidays or to an extra.
_PERK = lazy(
    r"(?:\d ?(?:days|weeks|tage|jours|dagen|días|giorni)'?|holidays?|leave|vacation|pto|urlaub\w*"
    r"|congés|vakantiedagen|vacaciones|ferie)(?: [^\W\d]+){0,3}?"
    r"(?: ?/ ?| (?:per|a|each|every|pro|im|par|al|por) )(?:year|yr|annum|jahr|an|jaar|año|anno)\b"
    r"|(?:annual|yearly|quarterly|monthly)(?: pay| salary| performance)? (?:leave|holidays?"
    r"|vacation|bonus(?:es)?|reviews?|increases?|raises?|rises?|allowance)"
    r"|每年(?:\d+天|调薪|体检|旅游)"
)
_PLUS_BEFORE_SCALE = lazy(r"(?<=\d)\+ ?(lpa|lakhs?|lacs?|k)\b")
_HAN_AMOUNT = lazy("[一二两三四五六七八九](?=[千万萬])|(?<=[千万萬])[一二三四五六七八九](?!金|险)")
_HAN_DIGITS = str.maketrans("一二两三四五六七八九", "1223456789")
# Currency names that are also words count only right beside an amount.
_NOT_CODES = ("try", "php", "mad", "pen", "cop", "won", "ron", "rub", "mop", "lei", "nis", "amd",
              "sar", "dop", "bam")  # fmt: skip
_HOURLY = lazy(r"hour|hr\b|p/?h\b")


def parse_salary(text: str, lang: str | None = None) -> Salary | None:
    """The pay that the text states, or None if it states no amount.

    `lang` is the page's language tag. It settles what 元, ¥ and kr mean.
    """
    return read_salary(text, lang, None)


def read_salary(text: str, lang: str | None, country: str | None) -> Salary | None:
    """The same for a job, whose country settles `$`, `kr` and `¥`."""
    return _read(phrase(text or ""), lang, country)


def names_period(text: str) -> bool:
    """Whether the text has any period for its pay, even one such as "per shift"."""
    return period_in(_HOURS.sub("", _PERK.sub(" ", phrase(text)))) is not None


@lru_cache(maxsize=2048)  # a site has few pay bands, each on many jobs
def _read(text: str, lang: str | None, country: str | None) -> Salary | None:
    months = None
    if "+" in text:
        text = _PLUS_BEFORE_SCALE.sub(r" \1+", text)
    if not text.isascii():
        text = _HAN_AMOUNT.sub(lambda digit: digit[0].translate(_HAN_DIGITS), text)
    if (match := _MONTHS.search(text)) and 12 <= float(match[1] or match[2]) < 30:
        months = tidy(float(match[1] or match[2]))
        text = f"{text[: match.start()]} {text[match.end() :]}"
        if "薪" in match[0]:
            lang = lang or "zh"
    amounts = _amounts(text)
    groups = _ranges(text, amounts)
    groups = _without_echo(text, groups)
    # An amount with a currency or a scale is surely money; a bare number only may be.
    groups.sort(key=lambda group: not any(one.signs or one.scale > 1 for one in group))
    for group in groups:
        if salary := _salary(text, group, amounts, lang, country, months):
            return salary
    return None


def _amounts(text: str) -> list[_Amount]:
    signs = list(SIGN.finditer(text))
    by_end = {sign.end(): sign for sign in signs}
    by_start = {sign.start(): sign for sign in signs}
    point = "." if ("£" in text or "$" in text) and _HOURLY.search(text) else ""
    currency = currency_of([sign[0] for sign in signs], "", None)
    found = []
    for match in AMOUNT.finditer(text):
        fils = _mark_of_fils(match["digits"], currency, text) if currency in THREE_DECIMALS else ""
        if not (amount := read_amount(match, fils or point)):
            continue
        start, end = match.span()
        near: list[str] = []
        while sign := _sign_before(text, start, by_end):
            near.append(sign[0])
            start = sign.start()
        marked = bool(near)
        if match["scale"] in ("teur", "t€", "tkr"):
            near.append(match["scale"][1:])
        while sign := _sign_after(text, end, by_start):
            is_grade = sign.start() > end and amount[0] * amount[1] < 100
            if (marked or is_grade) and text[sign.end() : sign.end() + 2].strip()[:1].isdigit():
                break  # it belongs to the next amount
            near.append(sign[0])
            end = sign.end()
        grouped = not match["digits"].isdigit()
        if near in (["p"], ["n"], ["r"], ["r "]) and amount[0] * amount[1] < 100 and not grouped:
            continue  # a grade such as P7
        if near or not _counts_something_else(text, match, *amount):
            found.append(_Amount(start, end, *amount, near, grouped))
    return found


def _mark_of_fils(digits: str, currency: str | None, text: str) -> str:
    """The decimal mark, if any, of dinars: 850.000 are 850, but 1.200 a month are 1,200."""
    mark = "," if currency == "TND" and "." not in digits else "."
    whole, period = digits.partition(mark)[0], period_in(text)
    is_whole = whole.isdigit() and period != "year"
    return mark if is_whole and (float(whole) >= 50 or period in ("hour", "day")) else ""


def _sign_before(text: str, at: int, by_end: dict[int, re.Match[str]]) -> re.Match[str] | None:
    for gap in ("", " ", ".", ". ", ": "):
        if (sign := by_end.get(at - len(gap))) and text.endswith(gap, 0, at):
            return sign
    return None


def _sign_after(text: str, at: int, by_start: dict[int, re.Match[str]]) -> re.Match[str] | None:
    # A scale may be cut short: "40 tis. Kč".
    for gap in ("", " ", ". ") if text[at - 1].isalpha() else ("", " "):
        if (sign := by_start.get(at + len(gap))) and text.startswith(gap, at):
            return sign
    return None


def _counts_something_else(text: str, match: re.Match[str], number: Number, scale: int) -> bool:
    start, end = match.span()
    if _PENSION.match(text, start):
        return True
    if scale > 1:
        return False
    before = text[max(0, start - 24) : start]
    if _GLUED.search(before) or (_GRADE.search(before) and number < 1000):
        return True
    count = _COUNT.match(text, end)
    return bool(count) and (number < 1000 or text[end] in "年人")


def _ranges(text: str, amounts: list[_Amount]) -> list[tuple[_Amount, ...]]:
    """The amounts, with the two ends of each range together."""
    groups: list[tuple[_Amount, ...]] = []
    for amount in amounts:
        if groups and len(groups[-1]) == 1 and _joined(text, groups[-1][0], amount):
            groups[-1] = _same_scale(groups[-1][0], amount)
        else:
            groups.append((amount,))
    return groups


def _without_echo(text: str, groups: list[tuple[_Amount, ...]]) -> list[tuple[_Amount, ...]]:
    """Of a pay that is stated twice in a row keep the second, which has the words after it."""
    if len(groups) > 1 and not text[groups[0][-1].end : groups[1][0].start].strip(" (,"):
        first, second = ([one.value for one in group] for group in groups[:2])
        if first == second:
            return groups[1:]
    return groups


def _joined(text: str, low: _Amount, high: _Amount) -> bool:
    between = text[low.end : high.start]
    if unit := _AFTER_LOW.match(between):
        between = between if _JOINT.fullmatch(between) else between[unit.end() :]
    if high.start >= low.end and not _JOINT.fullmatch(between):
        both = _AND.fullmatch(between) and _BETWEEN.search(text, 0, low.start)
        if not both and not (not between.strip() and high.signs and high.value > low.value):
            return False
    if _EXTRA_AFTER.match(text, high.end):
        return False
    if high.signs and not low.signs and low.start and low.value * 1000 < high.value * 0.3:
        return low.value == 0 or high.scale > 1  # a grade, then the pay: "8 - £45,000"
    low, high = _same_scale(low, high)
    return high.value * 4 >= low.value


def _same_scale(low: _Amount, high: _Amount) -> tuple[_Amount, _Amount]:
    """Give both ends the scale that is written once: 8-12k, 30k-40, £30-40,000."""
    if low.scale == 1 and high.scale > 1:
        if low.number <= high.number or (low.number < 100 and low.number <= high.number * 4):
            return low._replace(scale=high.scale), high
    elif high.scale == 1 and low.scale > 1:
        if low.number <= high.number < low.value:
            return low, high._replace(scale=low.scale)
    elif low.number < 1000 and high.grouped and 0.3 * high.value <= low.value * 1000 <= high.value:
        return low._replace(scale=1000), high
    return low, high


def _salary(
    text: str,
    group: tuple[_Amount, ...],
    amounts: list[_Amount],
    lang: str | None,
    country: str | None,
    months: Number | None,
) -> Salary | None:
    first, last = group[0], group[-1]
    values = sorted(round(amount.value, 4) for amount in group)
    if not 0 < values[-1] <= MAX_PAY:
        return None
    # The words that belong to this pay end where another amount stands.
    before = text[
        max((one.end for one in amounts if one.start < first.start), default=0) : first.start
    ]
    after = text[
        last.end : min((one.start for one in amounts if one.start > last.start), default=None)
    ]
    if _EXTRA_AFTER.match(after) or _EXTRA_BEFORE.search(before[-20:]):
        return None
    period = _period(before, text[first.start : last.end], after)
    low, high = tidy(values[0]), tidy(values[-1])
    if len(group) == 1:
        lead = before[-40:]
        if _OR_LESS.match(after) or _UP_TO.search(lead):
            low = None
        elif _FROM.search(lead) or _OR_MORE.match(after):
            high = None
    signs = [sign for amount in group for sign in amount.signs]
    is_money = signs or period or months or last.scale > 1
    if not is_money and not _looks_like_pay(group, before + after, low is None or high is None):
        return None
    currency = currency_of(signs + _codes_near(before, after), text, lang, country)
    if period is None and currency in ("CNY", "TWD") and is_chinese(text, lang):
        # Chinese pay is by the month unless it says otherwise, or is too large or small to be.
        period = "month" if months or 1000 <= values[-1] < 100_000 else None
    return Salary(low, high, currency, None if period == "other" else period, months)


def _period(before: str, inside: str, after: str) -> str | None:
    before, after = _PERK.sub(" ", before), _PERK.sub(" ", _HOURS.split(after, maxsplit=1)[0])
    near, *far = re.split(
        r"\+ ?[^\W\d](?<![pa])|\bplus\b|\bwith\b|[,;、。] ?(?=[一-鿿])", after, maxsplit=1
    )
    # The last character of the amount goes with what follows it, for 元一天 and LPA.
    return (
        (period_in(before, last=True) if not before.isascii() else None)
        or period_at(after)
        or period_in(inside + near[:60])
        or period_in(_HOURS.sub("", before), last=True)
        or (period_in(far[0]) if far and re.search(r"per annum|p\.?a\b", far[0]) else None)
    )


def _codes_near(before: str, after: str) -> list[str]:
    """Codes that stand apart from the amount: "$40 an hour (CAD)"."""
    words = re.findall(rf"{START}[a-z]{{3}}{END}", f"{before} {after}")
    return [word for word in words if word not in _NOT_CODES and SIGN.fullmatch(word)]


def _looks_like_pay(group: tuple[_Amount, ...], words: str, is_open: bool) -> bool:
    """Whether numbers with no currency, scale or period are pay, and no postcode, year or grade."""
    high = group[-1]
    if _PAY_WORD.search(words):
        return high.value >= 100 or high.grouped or len(group) == 2
    if all(2001 <= one.value <= 2040 and not one.grouped for one in group):
        return False
    if not _ANY_WORD.search(words):
        return high.value >= 100 or high.grouped or len(group) == 2
    return high.value >= 1000 and (
        high.grouped or is_open or (len(group) == 2 and high.value % 10 == 0)
    )
