"""Limits on what is read. Each is far above a real export, and stops a file from filling memory."""

from memsim.support.errors import MemsimError

MB = 1_000_000
TOTAL_BYTES = 4_000 * MB  # all conversation files together, unpacked
INNER_ZIP_BYTES = 20_000 * MB  # zips inside a zip, together: they also hold pictures
PIECE_CHARACTERS = 200 * MB  # what is held at once: one JSON record, or a CSV or text file
PACKING = 500  # unpacked size over packed size; chats reach about 10
PACKING_FROM = 50 * MB  # smaller members may be packed as tightly as they like
ZIP_DEPTH = 3  # a zip in a zip in a zip
FOLDER_DEPTH = 3
FOLDERS = 20_000  # searched for agents' logs
FILES = 10_000  # conversation files in one export
BAD_RECORDS = 10_000  # broken pieces in one file; for JSONL and unknown records, in a row


def check_bytes(size: int, limit: int, what: str) -> None:
    """Refuse `what` if it is larger than `limit`."""
    if size > limit:
        raise MemsimError(f"{what}: {size / MB:,.0f} MB is over the limit of {limit / MB:,.0f} MB")


def check_piece(characters: int, what: str) -> None:
    """Refuse a piece of text that is too long to hold at once."""
    if characters > PIECE_CHARACTERS:
        raise MemsimError(f"{what} is over the limit of {PIECE_CHARACTERS:,} characters")


def check_bad_records(count: int) -> None:
    """Give up on a file that has stopped making sense."""
    if count > BAD_RECORDS:
        raise MemsimError(f"more than the limit of {BAD_RECORDS:,} records are unreadable")
