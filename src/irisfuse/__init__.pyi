from . import core as core
from . import datasets as datasets
from . import emd as emd
from . import exceptions as exceptions
from . import matching as matching
from . import metrics as metrics
from . import normalization as normalization
from . import selection as selection
from .core import Boundary as Boundary
from .core import Cache as Cache
from .core import Extractor as Extractor
from .core import Fusion as Fusion
from .core import Geometry as Geometry
from .core import ImageStage as ImageStage
from .core import Pipeline as Pipeline
from .core import Rejection as Rejection
from .core import Sample as Sample
from .core import make_pipeline as make_pipeline
from .core import read_image as read_image
from .exceptions import IrisfuseError as IrisfuseError
from .exceptions import UnusableImageError as UnusableImageError

__version__: str
