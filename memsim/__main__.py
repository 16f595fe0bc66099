"""`python -m memsim` is the same as `memsim`."""

import sys

from memsim.cli import main

sys.exit(main())
