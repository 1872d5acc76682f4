"""Where and on what terms a job is done: employment type, remote work and location."""

import re
from functools import lru_cache

from focuscrawl.clean.numbers import END, START
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.text import clean_label, phrase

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
_REMOTE = lazy(
    rf"{START}(?:remote(?:ly)?(?! sensing)|telecommut\w*|telework|work from (?:home"
    r"|anywhere)|wfh|home ?based|home ?office|anywhere|télétravail|à distance"
    r"|thuiswerk\w*|op afstand"
    r"|remot[oa]|teletrabajo|zdaln\w+|na dálku|z domova|удал[её]нн?\w+|віддален\w+"
    rf"|distans|etätyö|uzaktan){END}|远程|遠[端距程]|居家办公|在家[办工]|在宅|リモート"
    r"|재택|원격"
)
_NOT_REMOTE = lazy(
    rf"{START}(?:(?:no|not|non|kein|pas de|sin|geen)(?: a| fully)? (?:remote|home ?office"
    rf"|télétravail|teletrabajo|telework)|remote\W{{1,3}}(?:no|false|not \w+)|on ?site"
    r"|in (?:office|person)|office based"
    r"|hybrid\w*|hybryd\w+|h[ií]brid[oa]|ibrido|гибрид\w*|partial(?:ly)? remote"
    r"|télétravail (?:partiel|occasionnel|ponctuel|non autorisé)|vor ort|sur site"
    rf"|présentiel|presencial|in sede|op locatie|stacjonarn\w+|в офисе){END}"
    r"|不(?:支持|接受|可|能)?[远遠]程|现场办公|坐班|混合办公|部分遠端|リモート不可|在宅不可"
)
_YES = frozenset(
    {"true", "yes", "y", "1", "ja", "oui", "sí", "si", "sim", "да", "是", "可", "fully", "full"}
)
_NO = frozenset(
    {"false", "no", "n", "0", "nein", "non", "nee", "não", "нет", "否", "不可", "office"}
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
    text = _words(value)
    names = [match.lastgroup for match in _TYPE.finditer(text)]
    if "internship" in names:
        return "internship"
    if _PERMANENT.search(text):
        return next((name for name in names if name in ("full_time", "part_time")), "full_time")
    return names[0] if names else None


def parse_remote(value: object) -> bool | None:
    """True for remote work, False for work on site or hybrid, and None if the value doesn't say."""
    if isinstance(value, bool):
        return value
    text = _words(str(value) if value in (0, 1) else value)
    if text in _YES or text in _NO:
        return text in _YES
    return remote_in(text)


def remote_in(value: object) -> bool | None:
    """What a location, or a label such as "Remote (EU)", says about remote work."""
    return _remote_in(_words(value))


@lru_cache(maxsize=1024)  # a site repeats its few places
def _remote_in(text: str) -> bool | None:
    rest, denials = _NOT_REMOTE.subn(" ", text)
    if _REMOTE.search(rest) and not ("hybrid" in text and " or " not in text and ";" not in text):
        return True
    return False if denials else None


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


def _words(value: object) -> str:
    if isinstance(value, list | tuple):
        value = "; ".join(item for item in value[:_MAX_PLACES] if isinstance(item, str))
    return phrase(value).replace("_", " ").replace("-", " ") if isinstance(value, str) else ""
