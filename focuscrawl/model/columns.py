"""What a seed file's headings, and the names of a seed's `fields`, stand for in a record."""

import re
import unicodedata
from collections.abc import Iterable

MAX_COLUMNS = 100
MAX_HEADING = 48  # characters in a field's name

# Best first.
_COMPANY = (
    "company", "employer", "公司", "company_name", "companyname", "employer_name", "公司名称",
    "公司名", "公司名稱", "企业名称", "企業名稱", "企业", "单位名称", "招聘单位", "用人单位",
)  # fmt: skip


def slug(heading: str) -> str:
    """`Head office (city)` gives `head_office_city`."""
    text = unicodedata.normalize("NFKC", heading[: MAX_HEADING * 4]).lower()
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return re.sub(" +", "_", kept.strip())[:MAX_HEADING].rstrip("_")


def field_names(headings: Iterable[str]) -> list[str]:
    """`source_<heading>` for each. A name that is taken gets `_2`, `_3` and so on."""
    names: dict[str, None] = {}
    for heading in headings:
        name = first = f"source_{slug(heading) or 'field'}"
        count = 1
        while name in names:
            count += 1
            name = f"{first}_{count}"
        names[name] = None
    return list(names)


def company_column(headings: Iterable[str]) -> int | None:
    """The index of the heading that names the employer."""
    slugs = [slug(heading) for heading in headings]
    return next((slugs.index(word) for word in _COMPANY if word in slugs), None)
