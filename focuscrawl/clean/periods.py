"""The words for pay by the hour, day, week, month or year."""

import re
from functools import lru_cache

from focuscrawl.clean.numbers import END, LETTER, START
from focuscrawl.clean.patterns import lazy

_MORE = f"[{LETTER}]*"
# A noun needs a word such as "per" before it, since "12 month contract" says nothing of pay.
# A single letter must stand apart from it, or "part" and "perm" would be periods.
_PER = (
    rf"(?:/ ?(?:1 ?)?|{START}(?:per|an?(?= )|each|every|pro|im|je|par|de l'|por|al|all'"
    r"|ao|la|pe|za|na"
    rf"|в|за|на|i|om|pr\.?|p\.|the)(?:[ -]|(?<=['.])|(?=[{LETTER}]{{2}})))"
)
# For each period: its nouns, then the words that need nothing before them.
_WORDS = {
    "hour": (
        "hours?|hrs?|h|stunde|std|heure|uur|u|horas?|ora|hod|hodinu|hodina|godz|godzinę|час"
        "|ч|годину"
        "|timme|timmen|tim|time|timen|t|tunti|óra|saat|jam|giờ",
        rf"hourly|ph|phr|p\.h|stündlich|stunden(?:lohn|satz)|horaire|uur(?:loon|tarief)|orari[ao]"
        rf"|hodinov{_MORE}|godzinow{_MORE}|timlön|timel[øo]nn?|saatlik|órabér",
    ),
    "day": (
        "day|d|diem|tag|jour|j|dag|d[ií]a|giorno|den|deň|dzień|день|päivä|nap|gün|hari|ngày",
        r"daily|pd|p\.d|day rate|täglich|tagessatz|tjm|journalier|dagtarief|di[aá]ri[oa]s?"
        r"|denně|denne"
        "|dziennie|günlük",
    ),
    "week": (
        "week|wk|w|woche|semaine|semana|settimana|týden|týždeň|tydzień|неделю|vecka|uke|uge|hafta",
        r"weekly|pw|p\.w|wöchentlich|hebdomadaire|wekelijks|semanal(?:es)?|semanais|settimanal[ei]"
        "|týdně|tygodniowo|haftalık",
    ),
    "month": (
        "(?:calendar )?month|mth|mnth|mon|mo|m|monat|mois|maand|mnd|m[eê]s|mese|měsíc|měs"
        "|mesiac|miesiąc"
        "|mies|m-c|mc|месяц|мес|місяць|månad|månaden|mån|måned|måneden|md|mdr|kk|hó|hónap"
        "|ay|bulan|bln"
        "|tháng|lună|luna|μήνα",
        rf"monthly|pm|pcm|p\.m|monatlich|mtl|(?:brutto)?monats(?:gehalt|brutto|lohn|entgelt){_MORE}"
        rf"|mensuel{_MORE}|maand(?:elijks|salaris|loon)|mensual(?:es)?|mensa(?:l|is)|mensil[ei]"
        rf"|měsíčn{_MORE}|mesačn{_MORE}|miesięczn{_MORE}|ежемесячно|månadslön|månedsl[øo]nn?|aylık"
        "|kuukaudessa|havi|havonta|lunar|sebulan|perbulan",
    ),
    "year": (
        (
            "year|yr|y|ann?um|ann|a|jahr|an|année|jaar|año|ano|anno|rok|год|рік|år|året|vuosi"
            "|év|yıl|tahun|năm"
        ),
        rf"yearly|annual{_MORE}|annum|pa|p\.? ?a|lpa|jährlich|(?:brutto)?jahres(?:gehalt"
        r"|brutto|lohn"
        rf"|ziel|entgelt){_MORE}|annuel{_MORE}|jaar(?:lijks|salaris|basis)|anual(?:es)?"
        r"|anuais|annu[ieo]"
        "|ral|sba|ročn[ěeíá]|roczn(?:ie|e)|årslön|årsl[øo]nn?|yıllık|vuodessa",
    ),
    # Paid by something else: no period applies, and none may be assumed.
    "other": (
        "session|shift|piece|visit|project|mile|word|lesson|class|fortnight|quarter|task|смену",
        "bi-?weekly|fortnightly|semi-?monthly|quarterly|quincenal(?:es)?",
    ),
}
_EASTERN = {
    "hour": "[/每] ?1?个?小?[时時]|[时時][薪給]|元1?一?小[时時]|시급|/ ?시간|ชั่วโมง",
    "day": "[/每] ?[天日]|日[薪給结額]|元[一1]?天|일급|일당|/ ?일|วัน",
    "week": "[/每] ?[周週]|[周週][薪給]|주급",
    "month": "[/每] ?个?月|月[薪給收収入均額俸]|元(?:一个)?月|^月|월급|월 ?(?=\\d)|/ ?월|เดือน",
    "year": "[/每] ?年|年[薪收収俸包]|[元万]一?年(?![终終])|연봉|/ ?[년연]|ปี",
    "other": "[/每] ?[次件单單场場课課节節堂篇趟]|[论論计計按]件|건별",
}
_PERIOD = lazy(
    "|".join(
        rf"(?P<{name}>{_PER}(?:{nouns}){END}|{START}(?:{words}){END}|{_EASTERN[name]})"
        for name, (nouns, words) in _WORDS.items()
    )
)
_NOUN = lazy("|".join(rf"(?P<{name}> ?(?:{nouns}){END})" for name, (nouns, _) in _WORDS.items()))
_SHORT = {"时": "hour", "時": "hour", "小时": "hour", "天": "day", "日": "day", "周": "week",
          "月": "month", "年": "year"}  # fmt: skip


def period_in(text: str, last: bool = False) -> str | None:
    """The first period that the phrase names, or its last. It may be "other"."""
    found = list(_PERIOD.finditer(text))[-1:] if last else [_PERIOD.search(text)]
    return found[0].lastgroup if found and found[0] else None


def period_at(text: str) -> str | None:
    """The period whose bare noun starts the phrase, as after the amount in "$20 hour"."""
    match = _NOUN.match(text)
    if match and len(match[0].strip()) > 1 and match[0].strip() not in ("an", "time", "den"):
        return match.lastgroup
    return None


def period_name(value: object) -> str | None:
    """The period for a unit that stands alone: HOUR, per-year-salary, "1 MONTH"."""
    return _period_name(value[:80]) if isinstance(value, str) else None


@lru_cache(maxsize=256)
def _period_name(unit: str) -> str | None:
    text = re.sub(r"[_\d\s]+", " ", unit.lower()).strip()
    period = _SHORT.get(text) or period_in(text) or period_at(text.removesuffix("s"))
    return None if period == "other" else period or period_at(text)
