"""`focuscrawl doctor`"""

import typer

from focuscrawl.cli.common import AsJson, print_json, safe
from focuscrawl.model.plural import counted


def doctor(as_json: AsJson = False) -> None:
    """Check the servers, versions and settings, and say how to mend each fault."""
    from focuscrawl.cli.checks.everything import examine

    findings = []
    for finding in examine():
        fix = finding.fix and safe(finding.fix)
        findings.append(finding._replace(message=safe(finding.message), fix=fix))
        if not as_json:
            print(f"{finding.level:8} {findings[-1].message}", flush=True)
            if fix:
                print(f"{'':8} fix: {fix}", flush=True)
    errors, warnings = (sum(f.level == level for f in findings) for level in ("error", "warning"))
    if as_json:
        print_json({"ok": not errors, "findings": [finding._asdict() for finding in findings]})
    else:
        print(f"\n{counted(errors, 'error')}, {counted(warnings, 'warning')}.")
    if errors:
        raise typer.Exit(1)
