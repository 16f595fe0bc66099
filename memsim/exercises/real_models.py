"""The check for the lesson that compares the simulation with real models."""

from collections.abc import Callable, Sequence

from memsim.exercises import exercise, expect
from memsim.models import recordings


@exercise
def check_overlooked(overlooked: Callable[[list[recordings.Reading]], float]) -> str:
    def share(readings: Sequence[recordings.Reading]) -> float:
        present = [one for one in readings if one.present]
        return sum(not one.right for one in present) / len(present)

    everything = recordings.readings()
    for readings in (everything, everything[::2], everything[:40]):
        got, wanted = overlooked(list(readings)), share(readings)
        expect(isinstance(got, int | float), "Return a number from 0 to 1.")
        expect(
            abs(got - wanted) < 0.005,
            f"For {len(readings)} readings you give {got:.2f}, and it is {wanted:.2f}. Count only "
            "those whose evidence was `present`, both above the line and below it.",
        )
    return f"This reader missed {share(everything):.0%} of the answers that recall counts as found."
