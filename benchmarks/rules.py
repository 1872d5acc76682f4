"""The selectors that all three crawlers use, and the little cleaning that the other two do."""

import re
from typing import Any

LINKS = "a.vacancy::attr(href)"
NEXT = ".pages a::attr(href)"
FIELDS = {
    "title": "h1::text",
    "company": ".employer::text",
    "location": ".place::text",
    "salary": ".pay::text",
    "date_posted": "time::text",
    "description": ".advert p::text",
}


def record(url: str, found: dict[str, list[str]]) -> dict[str, Any]:
    fields: dict[str, Any] = {name: "\n\n".join(texts) for name, texts in found.items()}
    low, high = re.findall(r"\d+", fields.pop("salary").replace(",", ""))
    return {"url": url, **fields, "salary_min": int(low), "salary_max": int(high)}
