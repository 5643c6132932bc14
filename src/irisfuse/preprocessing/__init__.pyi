from ._crop import Crop as Crop
from ._denoise import Denoise as Denoise
from ._equalize import Equalize as Equalize
from ._formats import Grayscale as Grayscale
from ._formats import Resize as Resize
from ._masking import fill_masked as fill_masked
from ._masking import pad_image as pad_image
from ._masking import resize_image as resize_image
