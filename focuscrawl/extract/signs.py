"""The signs of more jobs that a list gives, worded once for lists with rules and without."""

from focuscrawl.extract.listing import Sign

GIVE_RULES = "give `list.next`, or the URL that the script asks for as the seed"
_AGAIN = "open the page in a browser; if it has jobs, run again or give `list.next`"


def is_round(count: int) -> bool:
    """Whether a list of this length looks like a full page, and so may well go on."""
    return count >= 10 and (count % 5 == 0 or count % 12 == 0)


def unfollowed_pager(url: str) -> Sign:
    reason = "the list turns its pages with a script, so later pages may be missed"
    return Sign(reason, url, GIVE_RULES)


def unfollowed_more(url: str, label: str) -> Sign:
    how = f'on a click of "{label[:40]}"' if label else "as it is scrolled"
    return Sign(f"a script loads more of the list {how}, so jobs may be missed", url, GIVE_RULES)


def unmatched_next(url: str) -> Sign:
    reason = "the list has a next page that `list.next` doesn't match"
    return Sign(reason, url, "mend `list.next`, or leave it out")


def empty_page(url: str) -> Sign:
    return Sign("a page of the list came back without jobs", url, _AGAIN)


def repeated_page(url: str) -> Sign:
    return Sign("a page of the list repeats an earlier one", url, _AGAIN)


def cut_off(url: str, what: str) -> Sign:
    return Sign(f"{what} were left out at a limit", url, "add the list's own pages as seeds")


def left_out(url: str, why: str) -> Sign:
    advice = "add it as a seed if it has this employer's jobs"
    return Sign(f"a careers link was left out: {why}", url, advice)
