"""Bytes to text, a block at a time. chardet names the encoding."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import chardet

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

# Left free, chardet takes a quarter of short Western files for a rare code page, such as Mac's.
ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp932 cp949 cp866
    gb18030 big5hkscs euc-jp koi8-r iso8859-2 iso8859-7""".split()
OPENING = 4096  # this much of a file shows whether it is text
SAMPLE_BYTES = 16_384
# The middle of a long run of ASCII, which would outvote the letters that show the encoding.
FILLER = re.compile(rb"(?<=[\0-\x7f]{24})[\0-\x7f]+(?=[\0-\x7f]{24})")
NOISE = b"\0\x1b"  # padding and a terminal's colour codes, which chardet takes for a binary file
GUESSED = "Took text that is not UTF-8 as {}: if letters look wrong, save it as UTF-8"
UNREADABLE = "Some characters cannot be read: check the text, and save it as UTF-8"


def decode(blocks: Iterable[bytes], notices: Notices) -> Iterator[str]:
    """Yield the text of `blocks`, with every line ending as a line feed."""
    blocks = iter(blocks)
    head = next(blocks, b"")
    for start, kind in OTHER_FILES.items():
        if head.startswith(start):
            raise MemsimError(f"it is {kind}")
    texts = _texts(head, blocks, notices)
    first = next(texts)
    if _is_binary(first[:OPENING]):
        raise MemsimError("it is a binary file, not JSON, CSV, text or a zip")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in chain([first], texts):
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def _is_binary(text: str) -> bool:
    # Padding at the end is what an interrupted download leaves, so it is no sign of a binary file.
    text = text.rstrip("\0") or text
    return len(CONTROL.findall(text)) > max(2, len(text) // 50)


def _texts(block: bytes, rest: Iterator[bytes], notices: Notices) -> Iterator[str]:
    """Plain ASCII shows no encoding, so the first block that holds anything else decides."""
    # chardet knows UTF-16 by where its zero bytes fall, so it must see those as they are.
    has_zeros = b"\0" in block[:OPENING].rstrip(b"\0")
    while block.isascii() and not has_zeros:
        yield block.decode("ascii")
        if not (block := next(rest, b"")):
            return
    start = block + next(rest, b"")  # the block may end in the middle of a character
    encoding = _encoding(start if has_zeros else FILLER.sub(b"", start.translate(None, NOISE)))
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for block in chain([start], rest):
        text = decoder.decode(block)
        yield text
        if "\ufffd" in text:
            notices.add(UNREADABLE)
    if not encoding.startswith("utf"):
        notices.add(GUESSED.format(encoding.replace("cp", "Windows-")))
    yield decoder.decode(b"", final=True)


def _encoding(sample: bytes) -> str:
    found = chardet.detect(
        sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS, compat_names=False
    )["encoding"]
    # UTF-8 includes ASCII, so it is the safe reading of a sample that shows no encoding.
    return "utf-8" if found in (None, "ascii") else found
