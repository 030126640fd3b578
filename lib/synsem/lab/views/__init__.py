"""What several chapters draw: trees, curves, tables, shown source and exercises."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
