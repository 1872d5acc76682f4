"""Names of a run's extra counters. Acks add to them; `status` and the drift check read them."""

PAGES = "pages"  # fetched, or confirmed unchanged
UNCHANGED = "unchanged"
RECORDS = "records"
LIST_FAILURES = "list_failures"  # pages that may have held links, so the run saw less than all
PRIVATE_SEEDS = "private_seeds"  # 1 if a seed was on a private address
LAST_HIT = "last_hit"  # the highest ordinal of an id that gave a record

# A source has PAGES and RECORDS too, and these. The scripts keep the first two.
FAILED = "failed"
CAPPED = "capped"  # 1 if max_pages cut off a link of its own
LISTING = "listing"  # pages that gave records or links to them
STATED = "stated"  # the highest total that a list states
OF_RESULTS = "of_results"  # 1 if its spider collects something other than jobs
SAID_NONE = "said_none"  # pages that say that there are no openings
DETAILS = "details"  # listed pages that gave a record,
CLOSED = "closed"  # that say that their job is closed,
BARREN = "barren"  # and that gave nothing
WAY = "way|"  # before a way's name: the pages that gave records or links by it

# A source's sets. The scripts keep the last five, for pages that another source queued first.
SIGNS = "signs"
DOUBTS = "doubts"  # signs that count only if nothing is found
STATED_AT = "stated_at"  # the URLs of pages that state a total,
BARREN_AT = "barren_at"  # and of listed ones that gave nothing
STAND_INS = "stand_ins"  # public pages that were read in place of a hosted board's API
EXCUSED = "excused"  # the fingerprints of failed pages whose place others took
LEADING = "leading"  # the fingerprints and hosts of its first lists, and of what led to them
NOTES = "notes"
RESERVES = "reserves"
SHORTCUTS = "shortcuts"
MAX_SHORTCUTS = 200  # as in lua/ack.lua, which drops the rest
SHARED = "shared"  # the fingerprints of listed pages,
PASSED = "passed"  # and of the others
LENDERS = "lenders"  # the sources that queued its lists, or the ways to them,
LENT_AT = "lent_at"  # the hosts of those,
OWNERS = "owners"  # and the sources that queued the rest


def name(group: str, member: str, counter: str) -> str:
    """Groups: `search` (pages, records, failed), `rule` (tried, matched),
    `outcome` (sources); and in a source, `list` (found, total)."""
    return f"{group}|{counter}|{member}"


def grouped(tallies: dict[str, int], group: str) -> dict[str, dict[str, int]]:
    members: dict[str, dict[str, int]] = {}
    for field, value in tallies.items():
        if field.startswith(f"{group}|"):
            _, counter, member = field.split("|", 2)
            members.setdefault(member, {})[counter] = value
    return dict(sorted(members.items()))
