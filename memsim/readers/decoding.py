"""Bytes to text, a chunk at a time, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from memsim.readers.notices import Notices
from memsim.support.errors import MemsimError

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

# Left free, charset_normalizer takes a few accented letters for almost any script. So it chooses
# among these, and only if there are zero bytes, or whole words that are not UTF-8.
_WIDE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1252", "cp1251", "cp932"]  # Western, Russian and Japanese
_WORD = re.compile(rb"(?:[\x80-\xff][@-~]?){2}[\x80-\xff]{2}")
_GUESSED = "Took text that is not UTF-8 as Windows-{}: if letters look wrong, save it as UTF-8"


def decode(blocks: Iterable[bytes], notices: Notices) -> Iterator[str]:
    """Yield the text of `blocks`, with every line ending as a line feed."""
    blocks = iter(blocks)
    head = next(blocks, b"")
    for start, kind in OTHER_FILES.items():
        if head.startswith(start):
            raise MemsimError(f"it is {kind}")
    encoding = _encoding(head)
    # Padding at the end is what an interrupted download leaves, so it is no sign of a binary file.
    sample = head[:4096].decode(encoding, "replace")
    if len(CONTROL.findall(sample := sample.rstrip("\0") or sample)) > max(2, len(sample) // 50):
        raise MemsimError("it is a binary file, not JSON, CSV, text or a zip")
    if encoding.startswith("cp"):
        notices.add(_GUESSED.format(encoding[2:]))
    errors = "surrogateescape" if encoding == "utf_8_sig" else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    for block in chain([head], blocks):
        text = decoder.decode(block)
        if not text.isascii() and STRAY.search(text):
            notices.add(_GUESSED.format(1252))
            text = text.translate(WINDOWS)
        yield text
    yield STRAY.sub("\ufffd", decoder.decode(b"", final=True))


def _encoding(head: bytes) -> str:
    kept = head.decode("utf-8", "ignore")
    is_utf_8 = len(head) - len(kept.encode()) <= len(kept) - len(kept.encode("ascii", "ignore"))
    found = identify_sig_or_bom(head)[0]
    wide = b"\0" in head[:4096].rstrip(b"\0")
    if not found and (wide or (not is_utf_8 and _WORD.search(head))):
        sample = (
            head[:4096] if wide else b" ".join(re.findall(rb"[\x80-\xff][@-\xff]*", head)[:500])
        )
        best = from_bytes(sample, cp_isolation=_WIDE if wide else _CODE_PAGES, threshold=1).best()
        found = best.encoding if best else None
    return found if found and found != "utf_8" else "utf_8_sig"  # any strays are Windows-1252
