"""Derivative-free minimisers behind one interface: ``method(objective, bounds, start=, random_state=)``.

The objective takes an array of shape (n_points, n_dimensions) and gives one value for each point.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
