"""Bytes to text, a chunk at a time, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from memsim._support.errors import MemsimError
from memsim.readers.notices import Notices

MARKS = {  # UTF-32 comes first because its mark begins with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
OTHER_FILES = {
    b"%PDF": "a PDF: copy the chat's text and paste that",
    b"{\\rtf": "rich text (RTF): save it as plain text",
    b"\x1f\x8b": "packed with gzip: unpack it first",
    b"7z\xbc\xaf": "a 7z archive: unpack it first",
    b"Rar!\x1a": "a RAR archive: unpack it first",
    b"\xd0\xcf\x11\xe0": "an Office document: save it as CSV or plain text",
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
STRAY = re.compile("[\udc80-\udcff]")  # how the `surrogateescape` handler keeps a bad byte
WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
GUESSED = "Took text that is not UTF-8 as Windows-1252: if letters look wrong, save it as UTF-8"


def decode(blocks: Iterable[bytes], notices: Notices) -> Iterator[str]:
    """Yield the text of `blocks`, with every line ending as a line feed."""
    blocks = iter(blocks)
    head = next(blocks, b"")
    encoding = _encoding(head)
    if encoding == "cp1252":
        notices.add(GUESSED)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    for block in chain([head], blocks):
        text = decoder.decode(block)
        if not text.isascii() and STRAY.search(text):
            notices.add(GUESSED)
            text = text.translate(WINDOWS)
        yield text
    yield STRAY.sub("\ufffd", decoder.decode(b"", final=True))


def _encoding(head: bytes) -> str:
    for start, kind in OTHER_FILES.items():
        if head.startswith(start):
            raise MemsimError(f"it is {kind}")
    encoding = next((name for mark, name in MARKS.items() if head.startswith(mark)), None)
    encoding = encoding or _unmarked(head)
    # Padding at the end is what an interrupted download leaves, so it is no sign of a binary file.
    sample = head[:4096].decode(encoding, "replace")
    sample = sample.rstrip("\0") or sample
    if len(CONTROL.findall(sample)) > max(2, len(sample) // 50):
        raise MemsimError("it is a binary file, not JSON, CSV, text or a zip")
    return encoding


def _unmarked(head: bytes) -> str:
    """In UTF-16, spaces and punctuation put zero bytes on one side of each pair."""
    sample = head[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) // 40, 4 * min(even, odd), 2):
        return "utf-16-be" if even > odd else "utf-16-le"
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(head)
    stray = len(STRAY.findall(text))
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return "cp1252" if stray > beyond_ascii - stray else "utf-8"
