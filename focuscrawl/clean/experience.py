"""Years of experience that a job asks for."""

import re
from dataclasses import dataclass

from focuscrawl.clean.numbers import END, LETTER, START, Number, tidy, with_digits
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.relative import UNITS
from focuscrawl.clean.text import phrase

MAX_YEARS = 50


@dataclass(frozen=True, slots=True)
class Experience:
    """One figure is a minimum. No experience needed is 0 to None, and a new graduate 0 to 0."""

    min_years: Number | None
    max_years: Number | None


_NUMBER = r"\d{1,3}(?:[.,]\d{1,2})?(?!\d)"
_YEARS = rf"(?:{UNITS['year'][0]}){END}(?:\(s\))?|{UNITS['year'][1]}"
_MONTHS = rf"(?:{UNITS['month'][0]}){END}(?:\(s\))?|{UNITS['month'][1]}"
_JOINT = (
    r"-+|~|to|à|a|á|bis(?: zu)?|tot|até|do|až|до|till?|ila|and|or|et|ou|und|oder|of|y|o"
    r"|e|/|至|到|から|đến|(?:- ?|, ?|and |to )?max(?:imum)?[.:]?"
)
_SPAN = lazy(
    rf"(?<![\d.,])(?P<low>{_NUMBER})(?:-?х|-?ти)?(?P<plus> ?\+)?"
    rf"(?:[ -]?(?:(?P<low_months>{_MONTHS})|{_YEARS})?(?: ?以上"
    rf"| ?이상)? ?(?:{_JOINT}) ?(?:less than |under )?(?P<high>{_NUMBER})(?:-?х|-?ти)?)?"
    rf"(?P<more> ?(?:\+|plus|or more|and above|oder mehr|ou plus|o más|ou mais|多))?[ -]?"
    rf"(?:(?:full|consecutive|additional|total) )?(?:(?P<months>{_MONTHS})|(?P<years>{_YEARS}))?"
)
_TOPIC = lazy(
    r"exp[eé]ri|\bexp\b|erfahrung|ervaring|esperienza|prax|zkušen|skúsen|doświadcz|staż"
    r"|опыт|стаж|досвід|erfar|kokemu"
    r"|deneyim|tecrübe|tapasztalat|pengalaman|kinh nghiệm|经验|經驗|経験|經歷|年資|年限|경력"
)
_BELOW = lazy(
    rf"(?:{START}(?:(?<!no )(?<!not )less than|fewer than|under|below|up ?to|max|maximum"
    r"|at most|no more than|bis(?: zu)?|unter|weniger als"
    r"|moins d[e']|jusqu'à|minder dan|tot|menos de|hasta|até|meno di|fino a|do|méně než"
    r"|poniżej|до|(?<!не )менее|dưới|kurang dari)"
    r"|[<≤]=?|少于|不满|不足|不到|未滿|最多)[ .:]*(?:of )?$"
)
_BELOW_AFTER = lazy(
    r" ?(?:[及或]?以下|以[内內]|未満|이하|미만|↓|or less|or fewer|and (?:below|under)"
    r"|max|'?[dt][ae]n az)"
)
_AGE_BEFORE = lazy(
    r"(?:\baged?|alter|âge|edad|idade|возраст|年龄|年齡|founded|contract|合同)(?: of"
    r"| between)?[ :]*$"
)
_AGE_AFTER = lazy(r" ?(?:old|of age|ago|alt\b|oud\b|de edad|contract|fixed|degree|college|制|前)")
_REPEATED = lazy(r"(\d+) ?\(\1(\+?)\)")
_NONE_NEEDED = lazy(
    rf"{START}(?:no|not|without|none|nil|any|keine?|ohne|sans|aucune?|pas d|geen|zonder"
    r"|sin|sem|não|senza|nessuna|bez|brak|nie"
    rf"|без|нет|не|ingen|utan|uten|uden|ei|không|tanpa|nicht){END}|不限|不拘"
    r"|[无無][需须須]?(?:工作)?[经經要]|不要求|不問|未経験|무관|deneyimsiz|tecrübesiz"
)
_OPEN = lazy(
    r"^(?:any|none required|not required|no (?:minimum|requirements?|preference)"
    r"|indifférent|[无無]|не требуется|не имеет значения)$"
    r"|^(?:工作)?(?:经验|經驗|经历|經歷|年限|年資)?(?:要求)?:? ?(?:不限|不拘|[无無]要求"
    r"|不問)|débutante?s? accepté|tous niveaux|quereinst"
)
_UNSAID = lazy(
    r"not (?:specified|stated|mentioned|disclosed|applicable|available)|keine angabe"
    r"|не указан|no especific|non (?:précisé|spécifié)"
)
_GRADUATE = lazy(
    r"应届|應屆|在校|在读|毕业生|新鮮人|新卒|신입|freshers?\b|(?:fresh|new|recent) grad"
    r"|berufseinsteiger|absolvent|jeune diplômé"
    r"|neolaureat|recién (?:graduado|titulado|egresado)|recém[- ]formado|yeni mezun"
)
_ANY_LETTER = lazy(rf"[{LETTER}ぁ-힣]")
_BARE_WORDS = lazy(
    r"min(?:imum)?|max(?:imum)?|at least|more than|less than|over|up to|from|以上|以下"
)

_DOING = lazy(r"(?: of)? (?:[a-z]{3,}ing|as an?)\b")  # "10+ years building ..."
_EITHER = lazy(r"\b(?:or|oder|ou)\b|或")
_HINTS = (
    "+ years",
    "experience",
    "经历",
    "經歷",
    "经验",
    "經驗",
    "erfahrung",
    "expérience",
    "ervaring",
    "experiencia",
    "experiência",
    "esperienza",
    "опыт",
)
_ASCII_HINTS = tuple(hint for hint in _HINTS if hint.isascii())
_MAX_HINTS = 12
_MAX_IN_PROSE = 15  # more years than this are a company's, or an age
_YEAR_HINTS = ("years", "yrs", "年以上", "jahre", " ans ", "jaar", "años", " anos", " anni", " лет")
_AT_LEAST = lazy(r"(?:at least|minimum(?: of)?|min\.?|mindestens|au moins|minimaal|mínimo|至少) ?$")
_LASTING = lazy(r"\b(?:for|past|last|next|after|within|seit|depuis)(?: over| the)? $")
_HAS_YEARS = lazy("year|yrs|年|jahr|jähr| an[sno]|jaar|año|лет|год")
_SENTENCE_END = lazy(r"[\n;；。!?！，•]|\.\s")
# The company's years, a wish, or one of several ways to qualify.
_NOT_A_NEED = lazy(
    r"\b(?:we|our|us|company|firm|team|founders?|wir|unsere?|nous|notre|wij|onze"
    r"|nuestr[oa]s?) (?!(?:\w+ )?(?:look|seek|need|requir|expect|want|ask|ideal|such"
    r"|recherch|zoek))"
    r"|^(?:with|mit|avec|con|met|com) |\b(?:has|boasts|brings|combined|collective"
    r"|ideally|preferabl[ey]|preferred|a plus|nice to have|bonus|in lieu"
    r"|desirable|idealerweise|wünschenswert|idéalement)\b|优先|優先|尤佳|加分"
    r"|公司(?:拥有|具有|有)|我们|团队(?:拥有|成员)"
)


def parse_experience(text: str) -> Experience | None:
    """The years that the text asks for, or None if it names none."""
    text = phrase(text or "").replace("_", " ")
    counted = _counted(text)
    if found := _years(counted, bool(_TOPIC.search(text))):
        return Experience(0, found.max_years) if _GRADUATE.search(text) else found
    if _UNSAID.search(text):
        return None
    if _OPEN.search(text) or (_TOPIC.search(text) and _NONE_NEEDED.search(text)):
        return Experience(0, None)
    if _GRADUATE.search(text):
        return Experience(0, None if "경력" in text else 0)
    return None


def experience_in(lowered: str) -> Experience | None:
    """The years that a description, in lower case, plainly asks for.

    An advert states its requirement first, and then fewer years for side skills. Any other pair
    of answers is none.
    """
    found: list[Experience] = []
    for sentence in sentences_with(lowered, _ASCII_HINTS if lowered.isascii() else _HINTS):
        if _HAS_YEARS.search(sentence) and not _NOT_A_NEED.search(sentence):
            text, here = _counted(phrase(sentence)), []
            for span in _SPAN.finditer(text):
                near = text[max(0, span.start() - 28) : span.end() + 50]
                on_topic = _TOPIC.search(near) or _DOING.match(text, span.end())
                if span["years"] and on_topic and (years := _read(text, span)):
                    here.append(years)
            if len(set(here)) > 1 and _EITHER.search(text):
                return None
            found += here
    least = [years.min_years or 0 for years in found]
    if not found or not least[0] == max(least) <= _MAX_IN_PROSE:
        return None
    return None if _asks_for_more(lowered, least[0]) else found[0]


def _asks_for_more(lowered: str, least: Number) -> bool:
    """Whether another sentence wants more years without the word "experience", as in "10+ years
    building databases". The figure that was found is then a side skill's."""
    for sentence in sentences_with(lowered, _YEAR_HINTS):
        if _NOT_A_NEED.search(sentence):
            continue
        text = _counted(phrase(sentence))
        for span in _SPAN.finditer(text):
            before = text[max(0, span.start() - 24) : span.start()]
            is_need = span["plus"] or span["more"] or span["high"] or not before
            is_need = is_need or _AT_LEAST.search(before) or text.startswith("以上", span.end())
            years = span["years"] and is_need and not _LASTING.search(before) and _read(text, span)
            if years and least < (years.min_years or 0) <= _MAX_IN_PROSE:
                return True
    return False


def sentences_with(text: str, hints: tuple[str, ...]) -> list[str]:
    """The first few sentences that hold a hint. `find` is far quicker than a pattern."""
    sentences: dict[int, str] = {}
    for hint in hints:
        at = text.find(hint)
        for _ in range(_MAX_HINTS):
            if at < 0:
                break
            start = max(0, at - 160)
            start = max(start, text.rfind("\n", start, at) + 1)
            for stop in _SENTENCE_END.finditer(text, start, at):
                start = stop.end()
            after = _SENTENCE_END.search(text, at, at + 160)
            end = after.start() if after else at + 160
            sentences[start] = text[start:end].strip(" -")
            at = text.find(hint, end)
    return [sentences[start] for start in sorted(sentences)]


def _counted(text: str) -> str:
    text = with_digits(text)
    if "半" in text:
        text = re.sub(r"(\d)年半", r"\1.5年", text).replace("半年", "0.5年")
    if " a year" in text or text.startswith("a year"):
        text = re.sub(r"(?:^|(?<=than )|(?<=least )|(?<=under ))a year", "1 year", text)
    if "года" in text:
        text = re.sub("(от|до|менее|более) года", r"\1 1 года", text)
    return _REPEATED.sub(r"\1\2", text) if "(" in text else text


def _years(text: str, on_topic: bool) -> Experience | None:
    spans = list(_SPAN.finditer(text))
    for span in spans:
        # Months alone may be the length of an internship.
        alone = not _ANY_LETTER.search(
            _BARE_WORDS.sub("", text[: span.start()] + text[span.end() :])
        )
        if span["years"] or (
            span["months"] and (on_topic or (alone and (text.isascii() or "以上" in text)))
        ):
            if found := _read(text, span):
                return found
        elif (
            len(spans) == 1
            and not span["months"]
            and (alone or (on_topic and span.end() >= len(text) - 1))
        ):
            return _read(text, span)
    return None


def _read(text: str, span: re.Match[str]) -> Experience | None:
    before = text[max(0, span.start() - 24) : span.start()]
    if _AGE_BEFORE.search(before) or _AGE_AFTER.match(text, span.end()):
        return None
    unit = 12 if span["months"] else 1
    low = float(span["low"].replace(",", ".")) / (12 if span["low_months"] else unit)
    high = float(span["high"].replace(",", ".")) / unit if span["high"] else None
    if high is not None:
        low, high = sorted((low, high))
    elif _BELOW.search(before) or _BELOW_AFTER.match(text, span.end()):
        low, high = 0, low
    if low > MAX_YEARS:
        return None
    if high is None or high > MAX_YEARS:  # "5-99 years" has no upper end
        return Experience(tidy(round(low, 2)), None)
    return Experience(tidy(round(low, 2)), tidy(round(high, 2)))
