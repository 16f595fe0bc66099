"""Names that `memsim.commands.site.lesson` once defined, and still answers to."""

import re

MESSAGE = re.compile(r'"[A-Z][^"\n]* [^"\n]*[.!]"')
