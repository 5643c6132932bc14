from ._filter import QualityFilter as QualityFilter
