from ._rubber_sheet import RubberSheet as RubberSheet
from ._rubber_sheet import unwrap as unwrap
from ._scaled_sheet import ScaledSheet as ScaledSheet
