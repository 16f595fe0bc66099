"""Names that `memsim.readers.agents` once defined, and still answers to."""

import re

CODEX_CONTEXT = re.compile(r"<(environment_context|user_instructions|turn_aborted)>|# AGENTS\.md ")
