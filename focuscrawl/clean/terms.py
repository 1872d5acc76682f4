"""Where and on what terms a job is done: employment type and location."""

import re

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.text import clean_label, words_of

_TYPES = {
    "full_time": r"full ?time|vollzeit|temps (?:plein|complet)|plein temps|voltijd|(?:tiempo"
    r"|jornada) complet[oa]|(?:tempo|período) integral|tempo pieno"
    r"|plný (?:pracovní )?ú[vä]+z[eo]k|pełny etat|полная|полный день|heltid|fuldtid"
    r"|kokoaika|tam zamanlı|全[职職]|正社員|正職|フルタイム|정규직",
    "part_time": r"part ?time|teilzeit|minijob|werkstudent|working student|temps partiel|deeltijd"
    r"|(?:tiempo|jornada|tempo) parcial|media jornada|medio tiempo|meio período"
    r"|tempo parziale|(?:zkrácený|částečný|skrátený) ú[vä]+z[eo]k|część etatu"
    r"|niepełny etat|частичная|неполн|deltid|osa aika|yarı zamanlı|兼[职職]|非全日制"
    r"|工讀|パート|アルバイト|파트타임|아르바이트",
    "contract": r"contract(?:or)?\b(?! type)|freelanc|fixed term|self employed|\bb2b\b|\bc2c\b"
    r"|freiberuf|freie mitarbeit|\bbefristet|\bcdd\b|indépendant|\bzzp|autónomo"
    r"|tempo determinato"
    r"|проектная|合同[工制]|合約|约聘|約聘|外包|自由职业|契約社員|業務委託|계약직|프리랜서",
    "temporary": r"\btemp\b|tempor[aá]|seasonal|casual|locum|per diem|zeitarbeit|aushilfe"
    r"|arbeitnehmerüberlassung|intérim|saisonnier|tijdelijk|brigád|tymczasow|временная"
    r"|vikari"
    r"|geçici|临时|臨時|短期|派遣|파견",
    "internship": r"\bintern(?:ship)?s?\b|trainee|apprentic|\bco op\b|praktik|ausbildung|\bstage\b"
    r"|stagiair|alternance|apprentissage|prácticas|becari|pasantía|estágio|tirocinio"
    r"|stáž|staż|praktyk|стажировка|\bstaj|实习|實習|インターン|인턴",
    "volunteer": r"volunt(?:eer|ar)|ehrenamt|bénévol|vrijwillig|волонт|志愿|志工",
}
_TYPE = lazy("|".join(f"(?P<{name}>{words})" for name, words in _TYPES.items()))
_PERMANENT = lazy(
    r"permanent|regular|festanstellung|unbefristet|\bcdi\b|\bvast\b|indefinido"
    r"|indeterminato|efetivo|\bclt\b"
)
_LOCATION_LABEL = lazy(
    (
        r"(?:(?:job |work |primary )?locations?|standort|arbeitsort|ort|lieu|locatie"
        r"|ubicación|(?:工作|上班)?(?:地[点點址区]|城市)|勤務地|근무지역?) ?[:：] ?"
    ),
    re.I,
)
_MAP_LINK = lazy(r"[(\[]?(?:查看地图|查看地圖|(?:view|show|see)(?: on)? map)[)\]]?$", re.I)
_PLACEHOLDERS = frozenset({"", "null", "undefined", "n/a", "none", "nan", "unavailable", "unknown",
                           "not specified", "-", "--", "—", "暂无", "未知"})  # fmt: skip
_MAX_PLACES = 100


def is_placeholder(text: str) -> bool:
    """Whether the text is what a site writes where it has no value."""
    return len(text) < 16 and text.lower() in _PLACEHOLDERS


def parse_employment_type(value: object) -> str | None:
    """full_time, part_time, contract, temporary, internship or volunteer: the first that is named.

    A full-time internship is an internship, and a permanent job with no hours stated is full-time.
    """
    if isinstance(value, str) and (name := value.lower()) in _TYPES:
        return name
    text = words_of(value)
    names = [match.lastgroup for match in _TYPE.finditer(text)]
    if "internship" in names:
        return "internship"
    if _PERMANENT.search(text):
        return next((name for name in names if name in ("full_time", "part_time")), "full_time")
    return names[0] if names else None


def parse_location(value: object) -> str | None:
    """The place on one line. Several places are joined by semicolons."""
    places = []
    for item in value[:_MAX_PLACES] if isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict):
            item = ", ".join(
                part
                for key, part in item.items()
                if isinstance(part, str) and not str(key).startswith("@")
            )
        if not isinstance(item, str):
            continue
        text = clean_label(item)
        if label := _LOCATION_LABEL.match(text):
            text = text[label.end() :]
        if link := _MAP_LINK.search(text, max(0, len(text) - 16)):
            text = text[: link.start()]
        if ", " in text or ",," in text:
            parts = [part.strip() for part in text.split(",")]
            text = ", ".join(part for part in parts if not is_placeholder(part))
        if not is_placeholder(text := text.strip(" ,;|·•/-")):
            places.append(text)
    return "; ".join(dict.fromkeys(places)) or None
