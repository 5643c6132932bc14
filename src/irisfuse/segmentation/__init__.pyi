from ._circles import fit_circle as fit_circle
from ._circles import search_circle as search_circle
from ._classical import ClassicalSegmenter as ClassicalSegmenter
from ._fine_tuning import fine_tune as fine_tune
from ._hough import HoughSegmenter as HoughSegmenter
from ._segmenter import IrisSegmenter as IrisSegmenter
from ._sweep import SweepSegmenter as SweepSegmenter
