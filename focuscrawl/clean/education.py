"""The lowest level of education that a job accepts."""

from functools import lru_cache

from focuscrawl.clean.experience import sentences_with
from focuscrawl.clean.numbers import END, LETTER, START
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.text import phrase

LEVELS = ("none", "middle_school", "high_school", "associate", "bachelor", "master", "doctorate")

_MORE = f"[{LETTER}]*"
# For each level: its words in scripts with spaces, then in those without.
_NAMES = {
    "middle_school": (
        r"(?:middle|junior high|primary|elementary|lower secondary"
        r"|junior secondary)(?: school)?|less than high school|(?:8|10)th(?: pass)?"
        rf"|(?:haupt|real)schul{_MORE}|mittlere reife|brevet des collèges|vmbo|eso"
        r"|educación (?:básica )?(?:primaria|secundaria obligatoria)|primaria"
        r"|ensino fundamental|fundamental"
        r"|(?:licenza|scuola) media|základní|základné|podstawowe|gimnazjalne"
        rf"|grundskol{_MORE}|ilköğretim|ortaokul|ilkokul|smp|неполное среднее",
        "初中|[国國]中|小[学學]|國小|中卒|中学校|중졸|초졸|중학교",
    ),
    "high_school": (
        r"(?:senior )?high ?school(?: diploma| degree| graduate)?|(?:higher |upper "
        r"|senior )?secondary(?: school| education)?(?: diploma)?"
        r"|some college|hs diploma|h\.s\. diploma"
        r"|ged|gcses?|[ao][ -]levels|[ao]-level|^[ao] level"
        r"|matric(?:ulation)?|grade 12|year 12|12th(?: pass)?|10\+2|hsc|ssce|waec|kcse|spm"
        r"|stpm|hkdse|iti|vocational(?: diploma)?|apprenticeship"
        r"|(?:fach)?abitur|(?:fach)?hochschulreife|(?:berufs)?ausbildung|lehre|lehrabschluss"
        rf"|matur{_MORE}|bac(?: pro)?(?! ?\+)|baccalauréat|cap|bep|mbo|havo|vwo"
        r"|bachillerato|bachiller|preparatoria|secundaria|grado medio|ensino (?:médio"
        r"|secundário|técnico)|2[º°o] grau|diploma di (?:maturità|scuola superiore)"
        r"|diploma superiore|scuola superiore"
        rf"|středoškol{_MORE}|stredoškol{_MORE}|sš|vyučen{_MORE}|średnie|zawodowe"
        rf"|среднее(?! (?:специальное|профессиональное))|середня|gymnasi{_MORE}|videregående"
        r"|lise|sma|smk|érettségi",
        "高中|中[专專技职]|高職|职高|技校|高卒|高校卒|高等学校|(?<!초대)고졸|고등학교",
    ),
    "associate": (
        r"associate'?s?(?: degree)?|(?:advanced |higher |national |college )?diploma|hn[dc]"
        r"|ond|foundation degree|(?:2|two)[ -]year (?:college )?degree|community college"
        r"|bac ?\+ ?[12]|bts|dut|deug|techniker|grado superior|técnico superior|tecnólogo"
        r"|tsu|vyšší odborné|vyššie odborné|voš|policealne|среднее (?:специальное"
        r"|профессиональное)|средне-специальное"
        r"|ön ?lisans|meslek yüksekokulu|yrkeshögskol\w*|d3|cao đẳng",
        (
            "大[专專]|[专專]科|高职|[二三五]專|副[学學]士|短大|高専|専門(?:学校|卒)|초대졸"
            "|전문대|전문학사|대학 ?졸업 ?\\(2|대졸 ?\\(2"
        ),
    ),
    "bachelor": (
        rf"bachelor{_MORE}|baccalaureate|undergraduate|ug(?= ?:)|b\.? ?(?:sc|tech|eng|com|ed"
        r"|pharm|arch)|b\.[aes]|b[as]|bba|bca|bsn|bfa|llb|mbbs|be(?= ?/)|any graduate"
        r"|graduation|graduate(?! degree| school)"
        r"|(?:university|college|(?:4|four)[ -]year(?: college)?|first|honours) degree"
        r"|university|^degree|(?<=\ba )degree"
        rf"|(?:fach)?hochschul(?:abschluss|studium)|studium|universit[äaé]{_MORE}"
        r"|bac ?\+ ?[34]|licence|hbo|licenciatura|licenciad[oa]|grado|(?:ensino )?superior"
        r"|graduação"
        rf"|laurea(?: triennale)?|bakalá[řr]{_MORE}|vysokoškol{_MORE}(?: i\. stupňa)?|vš"
        rf"|licencja{_MORE}|wyższe|высшее|бакалавр{_MORE}|вища|kandidat{_MORE}|högskol{_MORE}"
        r"|lisans|üniversite|s1|sarjana|đại học",
        "本科|[学學]士|大[学學](?!院)|大卒|[二四]技|统本|대졸|학사|대학교|ปริญญาตรี",
    ),
    "master": (
        rf"master{_MORE}|post[ -]?grad{_MORE}(?: diploma| degree)?|pg(?: diploma)?(?! ?:)"
        r"|(?:graduate|advanced) degree|m\.? ?(?:sc|tech|eng|com|phil|pharm)|m\.[aes]|ms"
        r"|ma(?= ?/)|mba|mca|llm"
        rf"|diplom|magist{_MORE}|bac ?\+ ?[56]|mastère|diplôme d'ingénieur"
        r"|école d'ingénieurs?|wo|máster|maestría|mestrado|posgrado|pós[ -]graduação"
        r"|laurea (?:magistrale|specialistica)"
        rf"|vysokoškol{_MORE} ii\. stupňa|магистр{_MORE}|yüksek lisans|s2|thạc sĩ",
        "[硕碩修]士|研究[生所]|大学院|院卒|석사|대학원|ปริญญาโท",
    ),
    "doctorate": (
        rf"ph\.? ?d|d\.?phil|doctora{_MORE}|doctor(?:'s)?|post[ -]?doc{_MORE}|promotion"
        rf"|doktor{_MORE}|bac ?\+ ?8|doutorado|dottorato|кандидат наук"
        rf"|vysokoškol{_MORE} iii\. stupňa",
        "博士(?:研究生)?|박사|ปริญญาเอก",
    ),
}
_PATTERNS = {
    level: lazy(rf"{START}(?:{spaced}){END}|{packed}") for level, (spaced, packed) in _NAMES.items()
}
_NOT_NEEDED = lazy(
    r"^(?:none|any|[无無]|not required|unrestricted|indifférent|любое|не имеет значения"
    r"|не требуется)$|no (?:formal |minimum |specific )?(?:education|degree"
    r"|qualification|requirement|diploma)"
    r"|^(?:ug ?: ?)?(?:graduation|degree|education|diploma) (?:is )?not required"
    r"|^(?:最低)?(?:学历|學歷)?(?:要求)?:? ?(?:不限|不拘|[无無]要求)|(?:学历"
    r"|學歷)(?:要求)?:? ?(?:不限|不拘)"
    r"|不限(?:学历|學歷)|[无無](?:学历|學歷)|学歴不問|^不問|학력 ?:? ?무관|^무관"
    r"|ohne (?:schul)?abschluss|kein (?:schul)?abschluss|sans diplôme|aucun diplôme"
    r"|sin estudios"
    r"|geen (?:opleiding|diploma)|bez vzdělání|nessun titolo|sem escolaridade"
)
# "Doctorate: Doctorate Not Required" names no level.
_WAIVED = lazy(
    r"(?:(?:pg|doctorate) ?: ?)?(?:post graduation|doctorate|ph\.?d"
    r"|master'?s?(?: degree)?) (?:is )?not required"
)
_COMMON = {
    "本科": "bachelor",
    "大专": "associate",
    "硕士": "master",
    "博士": "doctorate",
    "不限": "none",
}

_HINTS = (
    "degree",
    "bachelor",
    "high school",
    "master's",
    "master’s",
    "phd",
    "ph.d",
    "学历",
    "學歷",
    "本科",
    "硕士",
    "大专",
    "学位",
    "學位",
    "碩士",
    "大專",
    "博士",
    "studium",
    "bac+",
    "bac +",
)
_ASCII_HINTS = tuple(hint for hint in _HINTS if hint.isascii())
_PLAIN_LEVEL = lazy(
    r"\b(?:bachelor(?:'?s)?|master'?s|master (?:degree|of)|associate'?s? degree"
    r"|high school (?:diploma|degree|graduate)|ph\.?d|doctorate|ged"
    r"|b\.?sc?|m\.?sc?(?= ?/| or | degree| in )|ba(?= ?/| or )|(?:university|college"
    r"|undergraduate) degree"
    r"|(?<=abgeschlossenes )(?:hochschul)?studium|bac ?\+ ?[2-5])\b"
    r"|(?:初中|高中|中专|大[专專]|[专專]科|本科|大學|[学學硕碩]士|研究生|博士)(?=研究生"
    r"|[及或(/、]|以上|学历|學歷|学位|學位|毕业|畢業|$)"
)
_NOT_A_NEED = lazy(
    r"prefer|a plus|nice to have|bonus|desir|advantage|asset|ideally|not required"
    r"|not need|don't|no degree|without|equivalent (?:\w+ ){0,2}experience"
    r"|in lieu|pursuing|enrolled|student|tuition|\bour\b|founde[dr]|优先|優先|尤佳|加分"
    r"|团队|员工|占比|%|学位(?:点|授)|授[予权]|博士点|[余多]人|培养"
)


def parse_education(text: str) -> str | None:
    """The lowest of LEVELS that the text names, or None if it names none."""
    text = text or ""
    if level := _COMMON.get(text):
        return level
    text = _WAIVED.sub("", phrase(text).replace("_", " "))
    if _NOT_NEEDED.search(text):
        return "none"
    found = [
        (match.start(), match.end(), LEVELS.index(level))
        for level, pattern in _PATTERNS.items()
        for match in pattern.finditer(text)
    ]
    # The longest name wins where they overlap: a "junior high school" is no high school.
    found.sort(key=lambda one: (one[0], -one[1]))
    ranks, reached = [], 0
    for start, end, rank in found:
        if start >= reached:
            ranks.append(rank)
            reached = end
    return LEVELS[min(ranks)] if ranks else None


def education_in(lowered: str) -> str | None:
    """The lowest level that a description, in lower case, plainly asks for."""
    levels = []
    for sentence in sentences_with(lowered, _ASCII_HINTS if lowered.isascii() else _HINTS):
        sentence = sentence.replace("’", "'").replace("（", "(")
        if _NOT_A_NEED.search(sentence):
            continue
        if "不限" in sentence and _NOT_NEEDED.search(phrase(sentence)) and "学历" in sentence:
            levels.append("none")
        levels += [level for name in _PLAIN_LEVEL.findall(sentence) if (level := _level_of(name))]
    return min(levels, key=LEVELS.index, default=None)


_level_of = lru_cache(maxsize=256)(parse_education)
