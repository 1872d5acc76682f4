"""Names of a run's extra counters. Acks add to them; `status` and the drift check read them."""

PAGES = "pages"  # fetched, or confirmed unchanged
UNCHANGED = "unchanged"
RECORDS = "records"
LIST_FAILURES = "list_failures"  # pages that may have held links, so the run saw less than all
PRIVATE_SEEDS = "private_seeds"  # 1 if a seed was on a private address
LAST_HIT = "last_hit"  # the highest ordinal of an id that gave a record


def name(group: str, member: str, counter: str) -> str:
    """Groups: `search` (pages, records, failed), `rule` (tried, matched), `list` (found, total)."""
    return f"{group}|{counter}|{member}"


def grouped(tallies: dict[str, int], group: str) -> dict[str, dict[str, int]]:
    members: dict[str, dict[str, int]] = {}
    for field, value in tallies.items():
        if field.startswith(f"{group}|"):
            _, counter, member = field.split("|", 2)
            members.setdefault(member, {})[counter] = value
    return dict(sorted(members.items()))
