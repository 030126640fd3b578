"""Checked rewrites: a sentence in the requested shape with the same meaning, or a refusal and its reason."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
