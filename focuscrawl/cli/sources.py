"""`focuscrawl sources`: what each of a task's sources came to."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from focuscrawl.cli.common import AsJson, TaskName, open_cluster, print_json, safe, say, table
from focuscrawl.model.errors import FocusError, InputError
from focuscrawl.model.plural import counted

_NUMBERS = ("records", "stated", "new", "changed", "gone")


def sources(
    task: TaskName,
    outcome: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only these, such as partial or blocked.")
    ] = None,
    as_json: AsJson = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Write the report: .csv .xlsx .jsonl .json .parquet"),
    ] = None,
) -> None:
    """Tell how each source went: its outcome, its counts, the reason, and what to do."""
    from focuscrawl.manager.sources import report

    wanted = None if outcome is None else _outcome_named(outcome)
    with open_cluster() as cluster:
        cluster.entry(task)
        if not (run := cluster.ledger.runs.latest(task)):
            raise FocusError(f"{task} has had no run yet: focuscrawl start {task}")
        if out:
            from focuscrawl.export import write_records

            count = write_records(
                lambda: report.rows(cluster, task, wanted), out, usual=report.COLUMNS
            )
            say(f"Wrote {counted(count, 'source')} to {out}")
            return
        counts: Counter[str] = Counter()
        shown = []
        for line in report.lines(cluster, task, wanted):
            counts[line["outcome"]] += 1
            if as_json:
                print_json(line)
            else:
                shown.append(line)
    if shown:
        print(report_text(shown))
        say(f"\n{report.summary(counts)}")
    elif not counts:
        say(f"No source is {wanted}." if wanted else "No source has been judged yet.")
    if not run.ended:
        say("A run is under way. A source that it hasn't finished shows its last outcome, if any.")


def _outcome_named(name: str) -> str:
    from focuscrawl.model.source import SourceOutcome

    try:
        return SourceOutcome(name.strip().lower().replace("-", "_").replace(" ", "_")).value
    except ValueError:
        raise InputError(f"--outcome {name}: write one of {', '.join(SourceOutcome)}") from None


def report_text(lines: list[dict[str, Any]]) -> str:
    """A table, and then what needs explaining."""
    named = ("company",) if any(line["company"] for line in lines) else ()
    columns = ("source", *named, "outcome", *_NUMBERS, "way")
    parts = [table([c.upper() for c in columns], ([line[c] for c in columns] for line in lines))]
    for line in lines:
        if line["reason"] or line["notes"]:
            told = [line["reason"], line["url"], *line["notes"], line["advice"]]
            said = [" ".join(safe(text).split()) for text in told if text]
            parts.append("\n  ".join([safe(f"{line['source']} ({line['outcome']})"), *said]))
    return "\n\n".join(parts)
