"""Machine learning for rocks, minerals and materials.

Each command has a function here that takes a path or a DataFrame and returns a `Result`. They are
imported on first use, so that importing lithoml itself is instant. `__init__.pyi` lists them, for
this module and for type checkers alike.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "__version__"]
