"""Sentence autoencoders that keep syntax apart from content.

In every folder, `__init__.pyi` lists the public names. Each is imported on first use, so that reading a file
or asking for --help does not wait for torch.
"""

import lazy_loader

from synsem import _released

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_released.serve_old_paths()
