"""Arrays worked out from the data sets, kept in the user's cache so that it is done once."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from platformdirs import user_cache_path

from lithoml.errors import OutputError
from lithoml.io.output import staged
from lithoml.version import __version__

Arrays = dict[str, np.ndarray]
_LAYOUT = 3  # Raise it when what is stored changes within a version.


def remembered(name: str, sources: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return `compute()`, from the cache if this version has done it for the same `sources`."""
    key = hashlib.sha256(repr((__version__, _LAYOUT, sources)).encode()).hexdigest()[:16]
    path = user_cache_path("lithoml") / "derived" / f"{name}-{key}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = compute()
    with suppress(OSError, OutputError):  # Without a cache, it is only slower.
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as draft:
            np.savez(draft, **arrays)  # type: ignore[arg-type]
    return arrays
