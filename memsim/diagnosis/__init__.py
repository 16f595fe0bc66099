"""Tell which memory an assistant has from the pattern of its failures.

`Mystery` hides a mechanism, and `diagnose` names one from outside behaviour alone.
"""

from memsim.diagnosis.assistant import Assistant, Reply
from memsim.diagnosis.experiments import fingerprint
from memsim.diagnosis.mystery import Mystery
from memsim.diagnosis.verdict import CANT_TELL, Diagnosis, diagnose

__all__ = [
    "CANT_TELL",
    "Assistant",
    "Diagnosis",
    "Mystery",
    "Reply",
    "confusion",  # noqa: F822 (in _released)
    "diagnose",
    "fingerprint",
    "trials",  # noqa: F822 (in _released)
]
