"""Tell which memory an assistant has from the pattern of its failures. `Mystery` hides one."""

from memsim.diagnosis.assistant import Reply as Reply
from memsim.diagnosis.mystery import Mystery as Mystery
from memsim.diagnosis.script import fingerprint as fingerprint
