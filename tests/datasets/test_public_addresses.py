"""Opt-in: download every public file from its real address. The Pages workflow runs this."""

import os

import pytest

from helpers import datasets
from helpers.errors import DataError


@pytest.mark.skipif(not os.environ.get("GRN_CHECK_URLS"), reason="set GRN_CHECK_URLS=1 to download")
def test_every_url_matches_its_checksum(monkeypatch, tmp_path):
    monkeypatch.setenv("GRN_CACHE", str(tmp_path))
    for variable in ("GRN_DATA", "GRN_OFFLINE"):
        monkeypatch.delenv(variable, raising=False)
    failures = []
    for name in datasets.registry().index:
        try:
            datasets.fetch(name)
        except DataError as error:
            failures.append(str(error))
    assert not failures
