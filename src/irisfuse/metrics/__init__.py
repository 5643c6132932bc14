"""Error rates, named as in ISO/IEC 19795-1.

Rates are fractions. Scores are distances: a pair matches when its distance is at or below the
threshold, and an infinite distance never matches.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
