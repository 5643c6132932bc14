from ._decompose import MAX_LENGTH as MAX_LENGTH
from ._decompose import eemd as eemd
from ._decompose import emd as emd
from ._decompose import meemd as meemd
