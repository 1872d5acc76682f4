"""What a spider's class declares, for the checks of a task, which can't import the class."""

from collections.abc import Callable
from typing import NamedTuple


class Traits(NamedTuple):
    collects_jobs: bool
    has_callbacks: bool = False  # so its records may have any fields


TraitsOf = Callable[[str], Traits | None]  # by a spider's name; None for one that isn't at hand

BUILT_IN = {"jobsite": Traits(collects_jobs=True), "website": Traits(collects_jobs=False)}
