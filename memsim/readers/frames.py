"""A pandas DataFrame, which is read as it would be if it were saved as CSV.

If its cells hold lists of messages, as in a Hugging Face data set, it is read as JSON would be.
"""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.readers import csv_rows, detection, json_chats, openai, table
from memsim.readers.choices import Choices, heading_of
from memsim.readers.notices import Notices
from memsim.support.errors import MemsimError


def chats_in(frame: pd.DataFrame, choices: Choices, notices: Notices) -> Iterator[Conversation]:
    """The chats in a frame, in the order of its rows. The frame is not changed."""
    if frame.empty:
        raise MemsimError("it is empty")
    frame = _with_index(frame)
    headings = list(frame.columns)
    nested = [x for x in headings if frame[x].dtype == object and any(map(is_list_like, frame[x]))]
    is_flat = choices.can_read(choices.renamed(headings))
    if nested and (not is_flat or any(map(openai.messages_of, _records(frame[nested])))):
        records = ((f"row {n}", record) for n, record in enumerate(_records(frame), 1))
        found = json_chats.from_records(records, set(), choices, notices)
    else:
        for name in nested:
            frame[name] = [_as_json(cell) if is_list_like(cell) else cell for cell in frame[name]]
        text = valid_text(frame.to_csv(index=False, header=False, quoting=csv.QUOTE_ALL))
        csv_rows.allow_long_cells()
        rows = enumerate(csv.reader(io.StringIO(text, newline=None)), 1)
        filled = ((number, cells) for number, cells in rows if any(cells))
        found = table.read(headings, filled, choices, notices, "frame row")
    return detection.with_text(found, notices)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with text for headings, whose index is among its columns, as it may name the chats."""
    headings = table.distinct(list(map(heading_of, frame.columns)))
    copy = frame.reset_index(drop=True).set_axis(headings, axis="columns")
    for level, name in enumerate(frame.index.names):
        heading = f"level_{level}" if name is None else heading_of(name)
        only_counts = name is None and isinstance(frame.index, pd.RangeIndex)
        if heading not in headings and not only_counts:
            copy[heading] = frame.index.get_level_values(level)
    return copy


def _records(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row, in the types that JSON has."""
    for row in frame.itertuples(index=False, name=None):
        yield dict(zip(frame.columns, json.loads(_as_json(row)), strict=True))


def _as_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        if item is pd.NA or item is pd.NaT:
            return None
        return item.tolist() if hasattr(item, "tolist") else str(item)  # NumPy's types have it

    return json.dumps(value, ensure_ascii=False, skipkeys=True, default=plain)
