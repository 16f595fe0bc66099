"""Dollars that cannot be known: why not, and tables whose totals do not hide it."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from pandas.api.typing import SeriesGroupBy

from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.support.packages import package_problem

AT_LEAST = "dollars_at_least"  # the column for the part of a cost that is known


def why_no_dollars(tokenizer: str | Tokenizer | None = None) -> str:
    """The sentence that says why this tokenizer's counts cannot be priced. Empty if they can."""
    if not get_tokenizer(tokenizer).fell_back:
        return ""
    cause = package_problem("tiktoken") or (
        "no vocabulary for counting them is on this computer. Run `memsim fetch` when online."
    )
    return f"No bill can be simulated, because prices are for tokens, and {cause}"


def with_unknowns(table: pd.DataFrame) -> pd.DataFrame:
    """The table, made safe to add up if any of its `dollars` are NaN.

    pandas skips NaN when it adds, which would count an unknown cost as nothing.
    """
    if "dollars" not in table or table["dollars"].notna().all():
        return table
    safe = _Table(table)
    safe.attrs.update(table.attrs)
    return safe


class _Column(pd.Series):
    """A column of costs whose sum or mean is NaN if any of them is."""

    @property
    def _constructor(self) -> type["_Column"]:
        return _Column

    @property
    def _constructor_expanddim(self) -> type["_Table"]:
        return _Table

    def sum(self, *args: Any, **options: Any) -> Any:
        return super().sum(*args, **self._keeping_unknowns(options))

    def mean(self, *args: Any, **options: Any) -> Any:
        return super().mean(*args, **self._keeping_unknowns(options))

    def cumsum(self, *args: Any, **options: Any) -> Any:
        return super().cumsum(*args, **self._keeping_unknowns(options))

    def _keeping_unknowns(self, options: dict[str, Any]) -> dict[str, Any]:
        # In a column such as `recall`, NaN means that there was nothing to measure.
        is_cost = any(word in str(self.name) for word in ("dollars", "upkeep", "total"))
        return {"skipna": not is_cost, **options}


class _Table(pd.DataFrame):
    """A table of such columns."""

    @property
    def _constructor(self) -> type["_Table"]:
        return _Table

    @property
    def _constructor_sliced(self) -> type[_Column]:
        return _Column

    def sum(self, *args: Any, **options: Any) -> Any:
        return super().sum(*args, **{"skipna": False, **options})

    def groupby(self, *args: Any, **options: Any) -> Any:
        return _Groups(super().groupby(*args, **options))


class _Groups:
    """pandas's groups, whose sums and means go through those of `_Column`."""

    def __init__(self, groups: Any) -> None:
        self._groups = groups

    def sum(self, numeric_only: bool = False) -> Any:
        return self._each_column(lambda column: column.sum(), numeric_only)

    def mean(self, numeric_only: bool = False) -> Any:
        return self._each_column(lambda column: column.mean(), numeric_only)

    def _each_column(self, total: Callable[[Any], Any], numeric_only: bool) -> Any:
        groups = self._groups
        if numeric_only and not isinstance(groups, SeriesGroupBy):
            groups = groups[list(groups.sum(numeric_only=True).columns)]
        return groups.agg(total)

    def __getitem__(self, columns: Any) -> "_Groups":
        return _Groups(self._groups[columns])

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._groups, name)
        return _Groups(found) if isinstance(found, SeriesGroupBy) else found

    def __iter__(self) -> Iterator[Any]:
        yield from self._groups

    def __len__(self) -> int:
        return len(self._groups)
