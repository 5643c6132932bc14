from ._by_name import by_name as by_name
from ._by_name import names as names
from ._cbam_densenet import cbam_densenet as cbam_densenet
from ._default import default as default
from ._meemd_fusion import meemd_fusion as meemd_fusion
from ._multibiometric import multibiometric as multibiometric
from ._parallel_certification import parallel_certification as parallel_certification
from ._uhw_mmth_abc import uhw_mmth_abc as uhw_mmth_abc
