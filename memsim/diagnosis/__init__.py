"""Tell which memory an assistant has from the pattern of its failures. `Mystery` hides one."""

from memsim.diagnosis.mystery import Mystery, Reply
from memsim.diagnosis.script import fingerprint

__all__ = ["Mystery", "Reply", "fingerprint"]
