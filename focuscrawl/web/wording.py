"""Numbers, times and values as the pages write them."""

import json
import time
from datetime import datetime
from typing import Any


def number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:,.2f}"


def compact(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:.4g}{letter}"
    return f"{value:.4g}"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{round(max(seconds, 0), 2 if seconds < 1 else 1):g} s"
    for size, unit, small, small_unit in (
        (86400, "d", 3600, "h"),
        (3600, "h", 60, "min"),
        (60, "min", 1, "s"),
    ):
        if seconds >= size:
            rest = int(seconds % size // small)
            return f"{seconds // size:.0f} {unit}" + (f" {rest} {small_unit}" if rest else "")
    return f"{int(seconds)} s"


def seconds_between(start: str, end: str | None) -> float:
    until = datetime.fromisoformat(end).timestamp() if end else time.time()
    return until - datetime.fromisoformat(start).timestamp()


def relative(moment: str) -> str:
    seconds = round(seconds_between(moment, None))
    if -1 <= seconds < 5:
        return "just now"
    # One unit would call 47 hours "1 d", and 119 minutes "1 h".
    words = duration(abs(seconds)).split()
    rough = " ".join(words if seconds <= -3600 or seconds >= 86400 else words[:2])
    return f"{rough} ago" if seconds > 0 else f"in {rough}"


def absolute(moment: str) -> str:
    return f"{moment[:10]} {moment[11:19]} UTC"


def shown(value: Any, most: int = 20_000) -> str:
    """A field's value, which may be of any JSON type and length."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= most else f"{text[:most]}…"


def contrast(old: Any, new: Any, most: int = 160) -> tuple[str, str]:
    """Two values side by side. Long texts start near where they first differ."""
    texts = [
        "nothing" if value is None else ", ".join(map(shown, value)) if isinstance(value, list)
        else shown(value, 10**7)
        for value in (old, new)
    ]  # fmt: skip
    differences = (at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    same = next(differences, min(map(len, texts)))
    start = max(same - most // 4, 0) if max(map(len, texts)) > most else 0
    before, after = ("…" * bool(start) + shown(text[start:], most) for text in texts)
    return before, after


def salary(record: dict[str, Any]) -> str:
    ends = [record.get("salary_min"), record.get("salary_max")]
    low, high = (compact(end) if isinstance(end, int | float) else None for end in ends)
    if not (low or high):
        return shown(record.get("salary_text") or "", 40)
    if low and high:
        amount = low if low == high else f"{low}\u2013{high}"
    else:
        amount = f"from {low}" if low else f"up to {high}"
    period = record.get("salary_period")
    return f"{amount} {record.get('salary_currency') or ''}".strip() + (
        f" / {period}" if period else ""
    )


def sentence(text: str) -> str:
    """Our messages start in lower case, to follow `error:`."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() else text
