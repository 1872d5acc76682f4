"""All scenarios, in the order of the table."""

from importlib import import_module

from tests.chaos.rig import SCENARIOS

for module in (
    "processes",
    "redis_faults",
    "store_faults",
    "machine_faults",
    "ledger_faults",
    "pages",
):
    import_module(f"tests.chaos.{module}")

__all__ = ["SCENARIOS"]
