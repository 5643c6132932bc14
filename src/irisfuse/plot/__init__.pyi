from ._images import code as code
from ._images import segmentation as segmentation
from ._images import strip as strip
from ._modes import modes as modes
