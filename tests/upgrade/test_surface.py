"""The release's names, commands, routes, JSON keys and task keys are all still there."""

import gzip

from tests.support.deployment import ROOT
from tests.upgrade.dumps import FOLDER
from tests.upgrade.surface import surface


def test_nothing_is_taken_away_or_newly_required():
    released = set(gzip.decompress((FOLDER / "surface.txt.gz").read_bytes()).decode().splitlines())
    now = set(surface(ROOT))
    assert len(released) > 3000
    assert sorted(released - now) == []
    required = [fact.partition(" needs ") for fact in now - released if " needs " in fact]
    assert [fact for fact in required if fact[0] in released] == []
