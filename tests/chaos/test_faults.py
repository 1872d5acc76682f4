"""The quick form of each scenario. `python -m tests.chaos` runs the long form."""

import pytest

pytest.register_assert_rewrite("tests.chaos.rig", "tests.chaos.scenarios")

from tests.chaos.rig import QUICK, Rig  # noqa: E402
from tests.chaos.scenarios import SCENARIOS  # noqa: E402


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", SCENARIOS)
def test_nothing_is_lost(name, tmp_path):
    with Rig(tmp_path, QUICK, seed=name) as rig:
        SCENARIOS[name](rig)
        assert rig.report.records, "the scenario never came to its verdict"
