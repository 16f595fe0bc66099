"""What a refused request is billed as. It sent nothing, but it must never look cheap."""

from collections.abc import Iterator

from memsim.analysis.run import Run, as_run
from memsim.analysis.simulation import simulate
from memsim.core.hybrid import Hybrid
from memsim.core.memory import Memory
from memsim.core.session import Packed, Session
from memsim.memory.clear import ClearTools
from memsim.memory.compact import Compact


def billed_requests(run: Run) -> list[Packed]:
    """Each call's request. A refused one is billed as if accepted, and `full` as if unlimited."""
    record = [packed for _, packed in as_run(run).call_record]
    update = run.update
    before = _never_trim(run.memory)
    after = _never_trim(update.memory) if update else []
    unlimited, with_history = None, None
    for place, (call, packed) in enumerate(run.call_record):
        parts = after if update and call.turn >= update.turn else before
        if not (packed.overflow and parts):
            continue
        if all(isinstance(part, ClearTools | Compact) for part in parts):
            # Their triggers come from the budget, so with no budget they would be other memories.
            with_history = with_history or list(_with_history(run))
            record[place] = with_history[place]
        else:
            unlimited = unlimited or simulate(
                run.chat,
                run.memory,
                tokenizer=run.limits.tokenizer,
                extra=run.limits.extra,
                pin_system=run.limits.pin_system,
                update=update,
                rounds=run.limits.rounds,
            )
            record[place] = unlimited.call_record[place][1]
    return record


def _never_trim(memory: Memory) -> list[Memory]:
    return [part for part, _ in Hybrid(memory).parts if part.never_trims]


def _with_history(run: Run) -> Iterator[Packed]:
    """The run again, packing the history even where the pinned messages alone are too large."""
    session = Session(run.chat, run.memory, run.limits, run.update)
    room = session.room
    for turn in run.chat.turns:
        while call := session.next_call():
            session.room = max(room, session.settings.pinned_size(call))
            yield session.pack_call(call)
        session.finish(turn)
