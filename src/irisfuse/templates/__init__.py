"""Templates as bytes, and the encoder that makes and compares them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
