from ._brenner import BrennerFilter as BrennerFilter
from ._brenner import brenner as brenner
from ._filter import QualityFilter as QualityFilter
from ._grader import PAPER_MEASURES as PAPER_MEASURES
from ._grader import QualityGrader as QualityGrader
from ._grades import derive_grades as derive_grades
from ._measures import MEASURES as MEASURES
from ._measures import measure_quality as measure_quality
