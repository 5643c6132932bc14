from ._distance import DistanceMatcher as DistanceMatcher
from ._vector_distances import CosineMatcher as CosineMatcher
from ._vector_distances import EuclideanMatcher as EuclideanMatcher
