"""Names that `memsim.readers.decoding` once defined, and still answers to."""

import codecs

MARKS = {  # UTF-32 comes first because its mark begins with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


GUESSED = "Took text that is not UTF-8 as Windows-1252: if letters look wrong, save it as UTF-8"
