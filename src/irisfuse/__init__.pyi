from . import core as core
from . import exceptions as exceptions
from .core import Fusion as Fusion
from .core import Pipeline as Pipeline
from .core import Sample as Sample
from .core import make_pipeline as make_pipeline
from .core import read_image as read_image
from .exceptions import IrisfuseError as IrisfuseError

__version__: str
