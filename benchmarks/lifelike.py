"""Job pages with the size and structure of real ones: each of 200 hosts has a design of its own.

The spreads below are those of 103 pages saved from real job sites. All the text is made up.
"""

import json
import random
import re
from functools import cache
from typing import NamedTuple

DESIGNS = 200
# From the smallest page to the largest, by tenths.
KILOBYTES = (6, 10, 13, 15, 24, 37, 51, 63, 135, 280, 420)
ELEMENTS = (80, 123, 147, 186, 257, 335, 407, 538, 704, 1210, 1500)
LINKS = (3, 8, 15, 23, 31, 39, 46, 74, 105, 133, 250)
SENTENCES = (5, 8, 12, 18, 24, 28, 34, 40, 48, 60, 120)  # of the advert
CHINESE, JSON_LD = 27, 16  # percent
# Chosen so that reading a page costs what reading a saved one does. An unlabelled page has its
# facts only in its text, and a crowded one repeats a heading, as a page of several adverts would.
UNLABELLED, CROWDED = 70, 25  # percent


class Language(NamedTuple):
    code: str
    space: str
    stop: str
    words: list[str]
    menu: list[str]
    trades: list[str]
    places: list[str]
    company: str
    headings: list[str]
    facts: list[str]
    apply: str
    sidebar: str  # its heading


def _list(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


_ENGLISH = Language(
    "en", " ", ". ",
    _list("""the and to of with a in our you for we will is on your as are team work experience
    customers build product data design help new across years strong skills support systems
    develop people ability company business technical role manage quality including tools
    environment knowledge projects improve communication services growing deliver
    understanding solutions process both platform engineering Python SQL Excel reports lead
    plan partners training health review clients daily own every small learn office
    standards testing security operations suppliers budget care maintain analyse written
    goals flexible leave share best practices other from that have"""),
    _list("""Home About_us Products Pricing Customers Blog News Contact Privacy_policy Terms_of_use
    Help Sign_in Partners Events Our_team Resources Case_studies Press Security Services"""),
    ["Data Engineer", "Senior Accountant", "Staff Nurse", "Product Designer", "Sales Manager"],
    ["Lisbon, Portugal", "Toronto, ON", "Austin, TX", "Leeds, UK", "Remote", "Berlin, Germany"],
    "{} Systems Ltd",
    ["About the role", "Responsibilities", "Requirements", "Benefits"],
    ["Location: {place}", "Salary: ${low},000 - ${high},000 a year", "Job type: Full-time",
     "Posted: {date}"],
    "Apply now", "Our services",
)  # fmt: skip
_CHINESE = Language(
    "zh-CN", "", "。",
    _list("""负责 公司 产品 的 和 及 设计 开发 维护 熟悉 掌握 具有 良好 沟通 能力 团队 合作
    精神 相关 工作 经验 优先 参与 项目 需求 分析 系统 优化 客户 服务 完成 上级 安排
    数据 平台 管理 流程 制定 计划 独立 解决 问题 学习 技术 文档 编写 市场 业务 质量
    ， ， 、 Java MySQL 以上 专业"""),
    _list("""首页 关于我们 产品中心 新闻动态 联系我们 登录 注册 帮助中心 隐私政策 合作伙伴 资讯"""),
    ["数据分析师", "测试工程师", "销售经理", "前端开发工程师", "行政专员"],
    ["上海", "杭州", "北京-海淀区", "深圳", "成都"],
    "{}科技有限公司",
    ["职位描述", "岗位职责", "任职要求", "福利待遇"],
    ["工作地点：{place}", "薪资：{low}00-{high}00元/月", "学历：本科", "工作经验：3-5年",
     "发布时间：{date}"],
    "申请职位", "产品中心",
)  # fmt: skip
_CLASSES = _list("row col wrap inner item box card flex grid cell media link text icon block")
_SYLLABLES = [a + b for a in "bcdfghklmnprstvw" for b in "aeiou"]


class Design(NamedTuple):
    language: Language
    company: str
    json_ld: bool
    labelled: bool
    crowded: bool
    sentences: int
    head: str
    top: str
    bottom: str


def _at(tenths: tuple[int, ...], rank: float) -> int:
    low, part = divmod(min(max(rank, 0), 0.9999) * 10, 1)
    return round(tenths[int(low)] * (1 - part) + tenths[int(low) + 1] * part)


def _name(dice: random.Random) -> str:
    return "".join(dice.choices(_SYLLABLES, k=3))


def _phrase(dice: random.Random, language: Language, words: int) -> str:
    text = language.space.join(dice.choices(language.words, k=words))
    return text[0].upper() + text[1:]


def _tag(dice: random.Random, name: str, inner: str) -> str:
    classes = f"{dice.choice(_CLASSES)} {dice.choice(_CLASSES)}-{dice.randrange(12)}"
    return f'<{name} class="{classes}">{inner}</{name}>'


def _menu(dice: random.Random, language: Language, links: int) -> str:
    entries = (
        f'<a href="/{_name(dice)}/{_name(dice)}">{dice.choice(language.menu)}</a>'
        for _ in range(links)
    )
    return _tag(dice, "ul", "\n".join(_tag(dice, "li", entry) for entry in entries))


def _widget(dice: random.Random, language: Language) -> str:
    """Eight elements."""
    icon = f'<svg viewBox="0 0 24 24"><path d="M{dice.random():.4f} 2l4 9z"/></svg>'
    picture = f'<img src="/static/{_name(dice)}.png" alt="">'
    text = _tag(dice, "span", dice.choice(language.menu))
    text += _tag(dice, "p", _phrase(dice, language, dice.randint(2, 9)))
    return _tag(dice, "div", _tag(dice, "div", icon + picture) + "\n" + _tag(dice, "div", text))


def _ballast(dice: random.Random, language: Language, size: int) -> tuple[str, str]:
    """For the head and for the end of the body: styles, scripts, their data, and inline images."""
    names = [_name(dice) for _ in range(300)]

    def repeat(share: float, piece) -> list[str]:
        return [piece() for _ in range(int(size * share / len(piece().encode())))]

    def rule() -> str:
        return f".{dice.choice(names)}{{margin:{dice.randrange(40):2}px;display:flex;color:#333}}"

    def code() -> str:
        return "function {}(e){{return e.{}||window.{}}};".format(*dice.choices(names, k=3))

    def shape() -> str:
        return f"c{dice.randrange(10, 99)}.5 0 1.25-{dice.randrange(10, 99)}.75 2.5-1.5 "

    labels = {f"{dice.choice(names)}{n}": _phrase(dice, language, 5) for n in range(size // 900)}
    scripts = "".join(f'<script src="/static/{name}.js"></script>' for name in names[:7])
    return (
        f"<style>{''.join(repeat(0.3, rule))}</style>{scripts}",
        f"<script>{''.join(repeat(0.15, code))}</script>"
        f"<script>window.labels = {json.dumps(labels, ensure_ascii=False)}</script>"
        f'<svg hidden><path d="{"".join(repeat(0.5, shape))}"/></svg>',
    )


@cache
def design(number: int) -> Design:
    dice, rank = random.Random(number), (number * 77 % DESIGNS + 0.5) / DESIGNS
    language = _CHINESE if number * 37 % 100 < CHINESE else _ENGLISH
    links, elements = _at(LINKS, rank), _at(ELEMENTS, rank)
    sentences = _at(SENTENCES, dice.random())
    widgets = [_widget(dice, language) for _ in range((elements - 2 * links - sentences - 48) // 8)]
    half = len(widgets) // 2
    top = (
        f"<header><nav>{_menu(dice, language, links // 2)}</nav>{''.join(widgets[:half])}</header>"
    )
    aside = _tag(dice, "div", "".join(widgets[half:]))
    bottom = (
        f'<div class="sidebar"><h2>{language.sidebar}</h2>{aside}</div>'
        f"<footer>{_menu(dice, language, links // 2)}</footer>"
    )
    used = len((top + bottom).encode()) + 90 * sentences + 1500
    head, end = _ballast(dice, language, max(0, 1000 * _at(KILOBYTES, rank) - used))
    company = language.company.format(_name(dice).title())
    traits = (
        number * 13 % 100 < JSON_LD,
        number * 29 % 100 >= UNLABELLED,
        number * 43 % 100 < CROWDED,
    )
    return Design(language, company, *traits, sentences, head, top, bottom + end)


def title(host: int, number: int) -> str:
    trades = design(host % DESIGNS).language.trades
    return f"{trades[number // 7 % len(trades)]} ({number})"


def _page(site: Design, name: str, head: str, main: str) -> bytes:
    return (
        f'<!doctype html><html lang="{site.language.code}"><head><meta charset="utf-8">'
        f'<title>{name} - {site.company}</title><meta property="og:title" content="{name}">'
        f'<meta name="viewport" content="width=device-width">{head}{site.head}</head><body>'
        f'{site.top}<div class="page"><div class="container"><div class="content">{main}</div>'
        f"</div></div>{site.bottom}</body></html>"
    ).encode()


@cache
def _sentences(code: str) -> list[str]:
    dice, language = random.Random(code), _ENGLISH if code == "en" else _CHINESE
    return [_phrase(dice, language, dice.randint(8, 22)) + language.stop for _ in range(5000)]


def detail(host: int, number: int) -> bytes:
    site, dice, name = design(host % DESIGNS), random.Random(number), title(host, number)
    language, low = site.language, dice.randrange(40, 140)
    place, date = dice.choice(language.places), f"2025-{number % 12 + 1:02}-{number % 27 + 1:02}"
    advert = ""
    for at, heading in enumerate(language.headings):
        some = dice.sample(_sentences(language.code), max(2, site.sentences // 4))
        items = "".join(f"<li>{sentence}</li>" for sentence in some)
        advert += f"<h3>{heading}</h3>" + (f"<ul>{items}</ul>" if at else f"<p>{''.join(some)}</p>")
    said = [fact.format(place=place, low=low, high=low + 20, date=date) for fact in language.facts]
    if site.labelled:
        facts = "".join(_tag(dice, "li", fact) for fact in said)
        facts = f'<div class="company">{site.company}</div><ul class="facts">{facts}</ul>'
    else:
        values = (re.split(": |：", fact)[1] for fact in said)
        facts = "<p>{}</p>".format("".join(f"{_phrase(dice, language, 9)} {v}. " for v in values))
    if site.crowded:
        advert += f"<h3>{language.headings[2]}</h3><p>{dice.choice(some)}</p>"
    head = ""
    if site.json_ld:
        markup = {
            "@context": "https://schema.org",
            "@type": "JobPosting",
            "title": name,
            "hiringOrganization": {"@type": "Organization", "name": site.company},
            "jobLocation": {"@type": "Place", "address": {"addressLocality": place}},
            "datePosted": date,
            "description": advert,
        }
        head = f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    main = (
        f'<h1>{name}</h1>{facts}<div class="description">{advert}</div>'
        f'<a href="/apply/{number}">{language.apply}</a>'
    )
    return _page(site, name, head, main)


def listing(host: int, numbers: range) -> bytes:
    site = design(host % DESIGNS)
    places = site.language.places
    rows = "".join(
        f'<li class="job"><a class="vacancy" href="/jobs/{n}">{title(host, n)}</a>'
        f"<span>{places[n % len(places)]}</span></li>"
        for n in numbers
    )
    name = "Open positions" if site.language is _ENGLISH else "招聘职位"
    return _page(site, name, "", f"<h1>{name}</h1><ul>{rows}</ul>")
