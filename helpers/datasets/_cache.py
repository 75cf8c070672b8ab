"""The disk cache of tables that are slow to parse."""

import functools
import hashlib
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import pandas as pd

from helpers._core.atomic import replace_atomically
from helpers.datasets._files import cache_folder, describe_cache_error
from helpers.errors import DataError

PACKAGE = Path(__file__).parents[1]
# Everything that a cached table is computed from, but for the public files, which are checksummed.
SOURCE_PATTERNS = ("datasets/*.py", "enrich.py", "_core/size_factors.py", "_core/gene_ids.py")
TABLE_NAMES = ("registry.tsv", "compendium_samples.tsv")


def cache_on_disk[Table](loader: Callable[[], Table]) -> Callable[[], Table]:
    """Cache a loader's result until the loaders' code, their project tables or pandas change."""

    @functools.wraps(loader)
    def load() -> Table:
        path = cache_folder() / "tables" / f"{loader.__name__}-{_compute_cache_key()}.pickle"
        if not path.exists():
            table = loader()
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with replace_atomically(path) as temporary_path:
                    pd.to_pickle(table, temporary_path)
            except OSError as error:
                raise describe_cache_error(error) from error
        try:
            return pd.read_pickle(path)
        except Exception as error:  # Unpickling corrupt bytes can raise nearly anything.
            raise DataError(f"{path} is corrupt. Delete it, and it will be rebuilt.") from error

    return load


def _compute_cache_key() -> str:
    files = sorted(file for pattern in SOURCE_PATTERNS for file in PACKAGE.glob(pattern))
    tables = [resources.files("helpers.data") / name for name in TABLE_NAMES]
    content = b"".join(file.read_bytes() for file in (*files, *tables))
    return hashlib.sha256(content + pd.__version__.encode()).hexdigest()[:16]
