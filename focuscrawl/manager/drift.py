"""Compares a run, or one of its sources, with the sound ones before it. Pure functions."""

from collections.abc import Iterator, Sequence
from statistics import median

from focuscrawl.model import tallies
from focuscrawl.model.plural import counted
from focuscrawl.model.record import JOB_FIELDS
from focuscrawl.model.run import STAGES, Counters, Verdict
from focuscrawl.model.source import Sample
from focuscrawl.model.task import Task
from focuscrawl.stores.pages import Profile

SHARP_DROP = 0.6  # what is left, of the records or of a field's fill rate
NOTICEABLE = 5  # records or pages; a smaller difference is chance, unless nothing is left
FEWEST = 3  # the same, if nothing is left
MIN_FILL = 0.25  # a field that was rarer than this tells nothing
FAILURE_RISE = 0.2
FAIR_SAMPLE = 20  # pages

Earlier = Sequence[tuple[Verdict, Counters]]


def drops(
    task: Task, profile: Profile, counters: Counters, earlier: Earlier, *, only_fields: bool = False
) -> list[str]:
    """Warnings that make the whole run suspect."""
    fields = list(emptier_fields(task, profile, [verdict for verdict, _ in earlier]))
    if only_fields or not earlier:
        return fields
    alike = [verdict.records for verdict, then in earlier if then.capped == counters.capped]
    return [*fewer_records(profile.records, alike), *fields, *_more_failures(counters, earlier)]


def remarks(task: Task, profile: Profile, counters: Counters, earlier: Earlier) -> list[str]:
    """Warnings that are worth a look, but don't make the run suspect by themselves."""
    found = []
    before = tallies.grouped(earlier[0][1].tallies, "rule") if earlier else {}
    rules = tallies.grouped(counters.tallies, "rule")
    for rule, counts in rules.items():
        # A later run reads only the details that changed, and a few may well all lack a field.
        few = rule.startswith("detail.") and counts["tried"] < min(FAIR_SAMPLE, profile.records)
        if not counts.get("matched") and not few:
            change = ", though it did before" if before.get(rule, {}).get("matched") else ""
            tried = counted(counts["tried"], "page")
            found.append(f"the rule {rule} matched nothing on {tried}{change}")
    # A list of one page has no next link, so this rule is counted only where it matches.
    if task.list and task.list.next and "list.next" in before and "list.next" not in rules:
        found.append("the rule list.next matched nothing, though it did before")
    pages = counters.tallies.get(tallies.PAGES, 0)
    if pages and not profile.records:
        found.append(
            f"no records were found on {counted(pages, 'page')}; `focuscrawl extract URL --links` "
            "shows what is followed from a page"
        )
    if counters.capped:
        found.append(f"the run stopped at max_pages ({task.limits.max_pages:,})")
    return found


def _sharp(now: float, before: float, weight: float = 1) -> bool:
    lost = (before - now) * weight
    return now < SHARP_DROP * before and (lost >= NOTICEABLE or (not now and lost >= FEWEST))


def usual(counts: Sequence[int]) -> float:
    return median(counts) if counts else 0


def fewer_records(records: int, earlier: Sequence[int]) -> Iterator[str]:
    if _sharp(records, before := usual(earlier)):
        yield f"{counted(records, 'record was', 'records were')} found, down from {before:,.0f}"


def emptier_fields(
    task: Task, profile: Profile, earlier: Sequence[Verdict | Sample]
) -> Iterator[str]:
    verdicts = [verdict for verdict in earlier if verdict.records]
    if not verdicts or not profile.records:
        return
    ruled = {name for rules in (task.list, task.detail) if rules for name in rules.fields}
    told = set()
    for field in verdicts[0].filled:
        if field.startswith("source_") and field not in ruled:
            continue  # the seed file gave it
        if (
            ruled
            and field not in ruled
            and field not in JOB_FIELDS
            and field not in profile.blank_at
        ):
            continue  # the task no longer asks for it
        # salary_min, salary_max and the rest are one finding.
        stem = field.partition("_")[0]
        name = stem if field in JOB_FIELDS and stem in ("salary", "experience") else field
        before = median(verdict.filled.get(field, 0) / verdict.records for verdict in verdicts)
        now = profile.filled.get(field, 0) / profile.records
        if name not in told and before >= MIN_FILL and _sharp(now, before, profile.records):
            told.add(name)
            where = f"; see {profile.blank_at[field]}" if field in profile.blank_at else ""
            yield f"{name} is filled in {now:.0%} of records, down from {before:.0%}{where}"


def _failed(counters: Counters) -> tuple[int, float]:
    failures = sum(getattr(counters, stage).get("failCnt", 0) for stage in STAGES)
    return failures, failures / max(1, counters.crawler.get("totalCnt", 0))


def _more_failures(counters: Counters, earlier: Earlier) -> Iterator[str]:
    failures, share = _failed(counters)
    before = median(_failed(then)[1] for _, then in earlier)
    if share >= before + FAILURE_RISE and (failures >= NOTICEABLE or share == 1):
        yield f"{share:.0%} of pages failed, up from {before:.0%}; `focuscrawl failed` lists them"
