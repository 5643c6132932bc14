from ._rubber_sheet import RubberSheet as RubberSheet
from ._rubber_sheet import unwrap as unwrap
