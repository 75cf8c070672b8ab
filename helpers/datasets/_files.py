"""Locate or download a public file, and verify it against the registry."""

import os
import sys
import warnings
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd
lazy import rdata
lazy import requests

from helpers.errors import DataError, DataUnavailableError, InputError

with warnings.catch_warnings(action="ignore"):  # In Jupyter it asks for widgets that go unused.
    import pooch

RETRY_COUNT = 3


def project_table(name: str, **options: Any) -> pd.DataFrame:
    """Read one of the project's own tables, which ship with the library.

    Parameters
    ----------
    name : str
        A CSV or TSV file in ``data/`` or in one of its subdirectories.
    **options
        Passed to ``pandas.read_csv``.

    Returns
    -------
    DataFrame
    """
    root = resources.files("helpers.data")
    candidates = (root / directory / name for directory in ("papers", "results", "example"))
    with next((path for path in candidates if path.is_file()), root / name).open("rb") as file:
        return pd.read_csv(file, sep="\t" if name.endswith(".tsv") else ",", **options)


def registry() -> pd.DataFrame:
    """List the public files.

    Returns
    -------
    DataFrame
        ``sha256`` and ``url``, indexed by file name.
    """
    return project_table("registry.tsv", index_col="name")


def cache_folder() -> Path:
    """Get the cache directory, which holds downloads and parsed tables.

    Returns
    -------
    Path
        ``GRN_CACHE`` if it is set, else a directory in the user's cache.
    """
    return Path(os.environ.get("GRN_CACHE") or pooch.os_cache("plant-grn-book"))


def fetch(name: str) -> Path:
    """Get a public file from ``GRN_DATA``, from the cache or by download, in that order.

    Parameters
    ----------
    name : str
        A name in :func:`registry`.

    Returns
    -------
    Path
        A local copy whose SHA-256 checksum has been verified.
    """
    if name not in (entries := registry()).index:
        raise InputError(f"No public file is called {name}.")
    sha256, url = entries.loc[name]
    if (directory := os.environ.get("GRN_DATA")) and (path := Path(directory, name)).exists():
        if pooch.file_hash(path) != sha256:
            raise DataError(f"{path} is corrupt: its checksum is wrong. Replace it from {url}")
        return path
    return download(name, url, sha256)


def download(name: str, url: str, sha256: str | None) -> Path:
    """Return the cached copy of a file, downloading it if needed. No partial file is kept."""
    path = cache_folder() / "files" / name
    is_offline = os.environ.get("GRN_OFFLINE", "") not in ("", "0")
    if path.exists():
        if sha256 in (None, pooch.file_hash(path)):
            return path
        if is_offline:
            raise DataError(f"{path} is corrupt, and GRN_OFFLINE forbids downloading it again.")
        print(f"{path} is corrupt; downloading it again.", file=sys.stderr)
    advice = "Set GRN_DATA to a directory that holds it."
    if is_offline:
        raise DataUnavailableError(f"{name} is absent, and GRN_OFFLINE is set. {advice}")
    pooch.get_logger().setLevel("WARNING")
    try:
        client = pooch.Pooch(cache_folder() / "files", "", {name: sha256}, {name: url}, RETRY_COUNT)
        client.fetch(name, progressbar=True)
        path.chmod(path.parent.stat().st_mode & 0o666)  # The umask's mode, not Pooch's 0600.
    except requests.RequestException as error:
        status = None if error.response is None else error.response.status_code
        reason = f"HTTP status {status}" if status else type(error).__name__
        raise DataUnavailableError(f"Downloading {name} failed ({reason}). {advice}") from error
    except ValueError as error:
        raise DataError(f"The download of {name} was corrupt and has been discarded.") from error
    except OSError as error:
        raise describe_cache_error(error) from error
    return path


def describe_cache_error(error: OSError) -> DataError:
    """Build the error for a failed write to the cache."""
    cause = f"The cache {cache_folder()} is not writable ({type(error).__name__})."
    return DataError(f"{cause} Set GRN_CACHE to a writable directory.")


def read_r(name: str) -> Any:
    """Read a registry file in one of R's formats."""
    with warnings.catch_warnings(action="ignore"):  # It warns of each R class it leaves as a list.
        return rdata.read_rda(fetch(name))
