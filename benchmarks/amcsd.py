"""The measured structures that the benchmarks read.

LITHOML_DATA must hold perovskite/amcsd_cifs.tar.gz and cod_cifs.tar.gz. They have no public
address.
"""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lithoml.datasets.download import data_folder


@contextmanager
def unpacked(*archives: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        for name in archives:
            with tarfile.open(data_folder() / "perovskite" / f"{name}_cifs.tar.gz") as archive:
                archive.extractall(folder, filter="data")
        yield Path(folder)
