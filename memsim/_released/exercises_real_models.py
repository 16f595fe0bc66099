"""Names that `memsim.exercises.real_models` once defined, and still answers to."""

from collections.abc import Callable
from statistics import mean

from memsim.exercises import exercise
from memsim.exercises.real_models import _expect_share
from memsim.models import recordings


@exercise
def check_overlooked(overlooked: Callable[[list[recordings.Reading]], float]) -> str:
    everything = recordings.readings()
    hint = "Count only those whose evidence was `present`, both above the line and below it."
    for readings in (everything[::2], everything[:40], everything):
        wanted = mean(not one.right for one in readings if one.present)
        _expect_share(overlooked(list(readings)), wanted, len(readings), hint)
    return f"This reader missed {wanted:.0%} of the answers that recall counts as found."
