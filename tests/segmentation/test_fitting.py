import numpy as np
import pytest

from irisfuse import Boundary
from irisfuse.core import full_turn
from irisfuse.segmentation._fitting import fit_boundary


@pytest.mark.parametrize("harmonics", [(), (2, -1), (2, -1, 0.5, 1)])
def test_a_drawn_curve_is_recovered_despite_outliers(harmonics):
    drawn = Boundary(100, 80, 50, harmonics)
    points = drawn.points(full_turn(72))
    points[::12] += 15
    found, _ = fit_boundary(points, np.ones(72), Boundary(103, 78, 45), len(harmonics) // 2 + 1, stiffness=0)
    np.testing.assert_allclose(found.points(full_turn(8)), drawn.points(full_turn(8)), atol=0.2)
