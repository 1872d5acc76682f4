"""A job in a page's own data: script state, JSON in attributes, or a JSON reply."""

import html
import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import words
from focuscrawl.extract.job.found import Facts
from focuscrawl.extract.job.jsonld import Posting, postings_in
from focuscrawl.extract.job.posting import date_of, join_sections, line_of, pay_of, text_of
from focuscrawl.extract.loose_json import loads, values_in
from focuscrawl.extract.needles import Needles

MAX_TEXT = 2_000_000
MAX_NODES = 50_000

# Keys in lower case without separators, best first.
_KEYS = {
    "title": "jobtitle jobname positionname positiontitle postingtitle recruitpostname postname "
    "jobopeningname title name text",
    "description": "jobdescription descriptionhtml jobdesc positiondesc positiondetail jobdescribe "
    "postdescription description content jobdetail jobad responsibility descriptionplain body",
    "company": "companyname employername brandname organizationname hiringorganization compname "
    "company employer organization advertiser",
    "location": "locationname joblocation jobpostlocation locationtext location locations "
    "cityname workcity jobareastring worklocation workplace city primarylocation offices office",
    "salary": "salarydesc salarytext salarystring providesalarystring salary salaryrange "
    "compensation payrange",
    "date_posted": "dateposted posteddate postedat publishedat publisheddate publishtime "
    "publishdate firstpublished releaseddate publicationdate issuedate postingdate postedon "
    "listedat createdat",
    "valid_through": "validthrough closingdate expiresat expirydate applicationdeadline deadline",
    "employment_type": "employmenttype typeofemployment jobtype timetype contracttype worktype",
    "experience": "workyear workyearstring experiencename workingexp experience",
    "education": "degreename degreestring education degree",
    "remote": "isremote remote",
    "workplace": "workplacetype remotetype workmode",
    "reference": "requisitionid jobreqid reqid refnumber referencenumber jobreference reference",
    "company_size": "companysize scalename",
    "company_industry": "industryname companyindustry industry",
}
KEYS = {field: keys.split() for field, keys in _KEYS.items()}
_MORE = ("responsibilities", "requirement", "requirements", "qualifications", "jobrequirement")
_TITLES = frozenset(KEYS["title"])
# Parts of words, in any case of their first letter. `in` is many times faster than a pattern.
_TEXT_KEYS = (
    "escri",
    "obDe",
    "ob_de",
    "obde",
    "ositionDe",
    "esponsibilit",
    'content"',
    'content\\"',
)
_JOB_WORDS = ("job", "Job", "osition", "osting", "acanc", "ffer", "Post", "pportunit")
_PLAIN_WORD = re.compile(r"(?<=[A-Za-z])[a-z]{4,}")
_IN_ATTRIBUTES = "[data-props], [data-page], [data-react-props], [data-state], [data-job], [props]"
_OBJECT_AS_VALUE = Needles([b'"{', *b"'{ ={& &#123 &#x7b &#x7B &lbrace &lcub".split()])
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_SURROGATE = re.compile("[\ud800-\udfff]")


def page_data(doc: Document, title: str = "") -> list[Any]:
    """The data that may hold a job. With its `title`, only data that has a word of it is read."""
    word = max(_PLAIN_WORD.findall(title), key=len, default="")
    values: list[Any] = []
    left = MAX_TEXT
    for text in _texts(doc):
        if not 120 <= len(text) <= left or word not in text:
            continue
        if not (_has_any(text, _TEXT_KEYS) and _has_any(text, _JOB_WORDS)):
            continue
        left -= len(text)
        text = text.strip()
        if text.startswith(("{&q", "{&#")):
            text = html.unescape(text.replace("&q;", '"'))
        values += loads(text) if text.startswith(("{", "[")) else values_in(text, partial=True)
    return values


def _has_any(text: str, parts: tuple[str, ...]) -> bool:
    return any(part in text for part in parts)


def _texts(doc: Document) -> Iterator[str]:
    for text, attributes in doc.scripts[:300]:
        if "ld+json" not in (attributes.get("type") or ""):
            yield text
    if not _OBJECT_AS_VALUE.are_in(doc.utf8):  # quicker than the selectors
        return
    for node in doc.tree.css(_IN_ATTRIBUTES + ', input[type="hidden"][value^="{"]')[:100]:
        yield from (value for value in node.attributes.values() if value and value[0] == "{")


def find_embedded(values: list[Any]) -> tuple[list[Posting], list[Facts]]:
    """The JobPosting objects in the data, and the other objects that are shaped like a job."""
    jobs: list[Facts] = []
    marked: list[Any] = []
    todo: list[tuple[str, Any, dict[str, Any]]] = [("", value, {}) for value in values]
    left = MAX_TEXT
    for name, value, parent in todo:  # grows as it goes
        if len(todo) > MAX_NODES:
            break
        if isinstance(value, str):
            if len(value) < left and '{"' in value[:200] and _has_any(value, _TEXT_KEYS):
                left -= len(value)
                todo += [(name, each, {}) for each in loads(value)]
        elif isinstance(value, list):
            todo += [(name, each, {}) for each in value if _may_hold(each)]
        elif isinstance(value, dict):
            if value.get("@type") == "JobPosting":
                marked.append(value)
            elif len(value) > 2 and len(jobs) < 200 and (facts := _job(name, value, parent)):
                jobs.append(facts)
            else:
                todo += [(key, each, value) for key, each in value.items() if _may_hold(each)]
    return postings_in(marked, "embedded JSON"), jobs


def _may_hold(value: Any) -> bool:
    return isinstance(value, dict | list) or (isinstance(value, str) and len(value) > 200)


def _plain_keys(node: dict[str, Any]) -> dict[str, str]:
    return {key.lower().replace("_", "").replace("-", ""): key for key in node}


def _job(name: str, node: dict[str, Any], parent: dict[str, Any]) -> Facts | None:
    keys = _plain_keys(node)
    if _TITLES.isdisjoint(keys):
        return None
    facts: Facts = {}
    for field, options in KEYS.items():
        for option in options:
            if option in keys and (value := _read(field, node[keys[option]])) not in (None, "", []):
                facts[field] = value, f"embedded JSON {keys[option]}"
                break
        if field in ("title", "description") and field not in facts:
            return None
    text, source = facts["description"]
    more = [text_of(node[keys[key]]) for key in _MORE if key in keys]
    facts["description"] = join_sections([text, *(m for m in more if m not in text)]), source
    low, high = (_any(node, keys, f"salary{end}", f"{end}salary") for end in ("min", "max"))
    if pay := pay_of(
        low, high, _any(node, keys, "salarycurrency", "currency"), _any(node, keys, "salaryperiod")
    ):
        facts.setdefault("salary", (pay, "embedded JSON salary"))
    beside = _plain_keys(parent)
    for option in KEYS["company"]:
        if option in beside and (company := _read("company", parent[beside[option]])):
            facts.setdefault("company", (company, f"embedded JSON {beside[option]}"))
    title = facts["title"][0]
    signs = len(
        facts.keys() - {"title", "description", "date_posted", "company_industry", "reference"}
    )
    signs += bool(words.JOBBY.search(f"{name} {facts['title'][1]} {source}".lower()))
    signs += 2 * bool(words.ROLE.search(title.lower()))
    signs += min(2, len(set(words.PITCH.findall(text[:4000].lower()))))
    return facts if signs >= 4 else None


def _any(node: dict[str, Any], keys: dict[str, str], *options: str) -> Any:
    return next((node[keys[option]] for option in options if option in keys), None)


def _read(field: str, value: Any) -> Any:
    if field in ("date_posted", "valid_through"):
        if isinstance(value, dict):  # a label such as "4 days ago" beside the date itself
            value = next((v for v in value.values() if isinstance(v, str) and _ISO.match(v)), value)
        return date_of(value)
    if field == "reference":
        return line_of(value) if isinstance(value, str | int) else None
    if field == "remote" and isinstance(value, bool):
        return value
    if field == "description":
        if isinstance(value, dict) and isinstance(sections := value.get("sections"), dict):
            parts = (each.get("text") for each in sections.values() if isinstance(each, dict))
            value = join_sections(list(map(text_of, parts)))
        text = value if isinstance(value, str) else ""
        return text if len(text) > (100 if text.isascii() else 40) else None
    if field == "location" and isinstance(value, list):
        return [
            text
            for each in value[:50]
            if not isinstance(each, list) and (text := _read(field, each))
        ]
    if isinstance(value, dict):
        value = {key.lower(): each for key, each in value.items()}
        if field == "location" and isinstance(address := value.get("address"), dict):
            value = value | {key.lower(): each for key, each in address.items()}
        get = value.get
        if field == "salary" and (
            pay := pay_of(get("min"), get("max"), get("currency"), get("period") or get("interval"))
        ):
            return pay
        value = get("name") or get("label") or get("text") or get("city") or get("descriptor")
    text = _SURROGATE.sub("", line_of(value)) if isinstance(value, str) else ""
    return text if len(text) < 200 and not text.isdigit() else None  # a bare number is a code
