"""Drawing a segmentation on its image."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ._geometry import Geometry, full_turn

_HIDDEN = np.array([213, 94, 0])
_PUPIL = (86, 180, 233)
_IRIS = (0, 200, 140)


def draw_overlay(
    image: NDArray[np.uint8], mask: NDArray[np.bool_], geometry: Geometry | None, max_side: int | None
) -> NDArray[np.uint8]:
    """Tint what the mask leaves out of the iris, and trace both boundaries."""
    picture = image.copy() if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    hidden = ~mask if geometry is None else geometry.annulus(mask.shape) & ~mask
    picture[hidden] = 0.55 * picture[hidden] + 0.45 * _HIDDEN

    scale = min(1.0, (max_side or np.inf) / max(mask.shape))
    if scale < 1:
        size = [max(round(side * scale), 1) for side in mask.shape[::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    if geometry is not None:
        geometry = geometry.moved(scale, (scale - 1) / 2, (scale - 1) / 2)
        thickness = max(round(geometry.iris.radius / 120), 1)
        for boundary, colour in ((geometry.pupil, _PUPIL), (geometry.iris, _IRIS)):
            corners = np.rint(boundary.points(full_turn(180)) * 16).astype(np.int32)
            cv2.polylines(picture, [corners], True, colour, thickness, cv2.LINE_AA, shift=4)
    return picture
