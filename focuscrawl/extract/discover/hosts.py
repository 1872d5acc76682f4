"""Other sites: which have no employer's own list, and which part of a vendor's is one's own."""

import re
from collections.abc import Collection
from itertools import islice
from urllib.parse import unquote

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.discover.anchors import Place, text_of

# By the name before the suffix, as most have a site in each country.
_WIDGETS = re.compile(
    "youtube|youtube-nocookie|youtu|vimeo|wistia|vidyard|brightcove|dailymotion|bilibili|youku"
    "|google|googletagmanager|doubleclick|recaptcha|hcaptcha|cloudflare|cookiebot|onetrust"
    "|openstreetmap|mapbox|amap|baidu|bing|spotify|soundcloud|issuu|matterport|trustpilot"
    "|facebook|instagram|twitter|x|tiktok|pinterest|weibo|douyin|whatsapp|t|telegram"
    "|hubspot|hsforms|typeform|jotform|calendly|mailchimp|list-manage|stripe|paypal"
)
_JOB_BOARDS = re.compile(
    "linkedin|indeed|glassdoor|xing|kununu|monster|stepstone|ziprecruiter|seek|reed|totaljobs"
    "|cv-library|careerbuilder|simplyhired|naukri|infojobs|hh|pracuj|hellowork|wellfound"
    "|zhipin|zhaopin|51job|liepin|lagou|58|104|rikunabi|mynavi|doda|saramin|jobkorea"
)
_EMPLOYER_KEY = re.compile(
    r"(?:company|employer|client|customer|tenant|org|organi[sz]ation|account|site|board|portal|firm"
    r"|brand|co|c|cc|for|mandant|kunde)[_-]?(?:id|code|key|name|slug|no)?"
)
_LOCALE = re.compile(r"[a-z]{2}(?:[_-][a-z]{2,4})?|v\d")
_PARTS = re.compile(r"[/?&=;.]")


def _name(address: Address) -> str:
    return address.site.partition(".")[0]


def is_widget(address: Address) -> bool:
    return bool(_WIDGETS.fullmatch(_name(address)))


def is_job_board(address: Address) -> bool:
    """Whether it is a site of many employers' jobs, where no part is safely one employer's."""
    return bool(_JOB_BOARDS.fullmatch(_name(address)))


def bears_name(address: Address, page: Address) -> bool:
    """Whether another site's URL has this one's name: acme-jobs.com or vendor.com/acme."""
    name = _name(page).replace("-", "")
    if len(name) < 4 or name.isdecimal() or ":" in page.site:
        return False
    return name in f"{address.host}{address.path}".lower().replace("-", "")


def tenant_of(address: Address) -> str:
    """What names the employer in a URL on a host that many share. Empty if nothing does."""
    for key, value in address.query.items():
        if _EMPLOYER_KEY.fullmatch(key):
            return value.lower()
    for segment in address.path.split("/")[1:5]:
        name = unquote(segment).partition(".")[0]
        common = not words.COMMON_NAME.replace(spaced(name)).strip(" _-") or _is_common(name)
        if name and not common and not _LOCALE.fullmatch(name.lower()):
            return segment.partition(".")[0].lower()
    return ""


def _is_common(name: str) -> bool:
    """Whether it is one word of the trade, such as "recruiting" or "stellenangebote"."""
    text = spaced(name)
    return text.isalpha() and bool(words.JOB_NAME.starts(text) or words.CAREERS_NAME.starts(text))


def has_tenant(url: str, tenant: str) -> bool:
    return tenant in _PARTS.split(url.lower().partition("//")[2])


def names_many_employers(rows: Collection[Place]) -> bool:
    """Whether a list's rows each name an employer, and not the same one."""
    marked = '[class*="company" i], [class*="employer" i], [itemprop="hiringOrganization"]'
    nodes = (row.node.css_first(marked) for row in islice(rows, 200))
    return len({text_of(node, 10) for node in nodes if node}) >= 3
