import ast
import hashlib
import os
import re
import shutil
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from helpers.datasets import _cache as cache
from helpers.datasets import _files as files
from helpers.errors import DataError, DataUnavailableError

CONTENT = b"gene\tvalue\n" * 500
NAME = "course/table.tsv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(next(self.server.first_statuses, self.server.status))
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.body = 0, 200, CONTENT
    server.first_statuses = iter([])
    monkeypatch.setattr("time.sleep", lambda _: None)  # The delay between retries.
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/table.tsv"
    table = pd.DataFrame({"sha256": hashlib.sha256(CONTENT).hexdigest(), "url": url}, [NAME])
    monkeypatch.setattr(files, "registry", lambda: table)
    monkeypatch.setenv("GRN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GRN_DATA", str(tmp_path / "local_path"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GRN_OFFLINE", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def test_file_is_downloaded_once(server):
    assert files.fetch(NAME).read_bytes() == files.fetch(NAME).read_bytes() == CONTENT
    assert server.requests == 1


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, CONTENT.upper()), (200, CONTENT[:100]), (404, CONTENT)],
    ids=["altered", "truncated", "not found"],
)
def test_failed_download_raises_and_leaves_no_file(server, tmp_path, status, body):
    server.status, server.body = status, body
    with pytest.raises(DataError, match=NAME):
        files.fetch(NAME)
    assert not list_files(tmp_path)


def test_corrupt_cached_file_is_reported_and_replaced(server, capsys):
    files.fetch(NAME).write_bytes(b"corrupt")
    assert files.fetch(NAME).read_bytes() == CONTENT
    assert "table.tsv is corrupt" in capsys.readouterr().err


def test_offline_sends_no_request(server, monkeypatch):
    monkeypatch.setenv("GRN_OFFLINE", "1")
    with pytest.raises(DataUnavailableError, match=f"{NAME}.*GRN_DATA"):
        files.fetch(NAME)
    assert server.requests == 0


def test_data_directory_is_checked_and_never_written(server, tmp_path):
    local_path = tmp_path / "local_path" / NAME
    local_path.parent.mkdir(parents=True)
    local_path.write_bytes(CONTENT)
    assert files.fetch(NAME) == local_path
    local_path.write_bytes(b"corrupt")
    with pytest.raises(DataError, match="table.tsv is corrupt"):
        files.fetch(NAME)
    assert (server.requests, list_files(tmp_path), local_path.read_bytes()) == (
        0,
        [local_path],
        b"corrupt",
    )


def test_table_is_parsed_once_and_corruption_raises(server, tmp_path):
    calls = []

    @cache.cache_on_disk
    def load_table():
        calls.append(1)
        return pd.Series([1, 2])

    assert load_table().tolist() == load_table().tolist() == [1, 2]
    assert len(calls) == 1
    (path,) = list_files(tmp_path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(DataError, match="Delete it"):
        load_table()


def test_every_url_is_pinned_to_a_commit():
    registry = files.registry()
    assert registry["url"].str.match(r"https://raw.githubusercontent.com/.+/[0-9a-f]{40}/").all()
    assert registry["sha256"].str.fullmatch("[0-9a-f]{64}").all()


def test_transient_errors_are_retried(server):
    server.first_statuses = iter([429, 503])
    assert files.fetch(NAME).read_bytes() == CONTENT
    assert server.requests == 3


def test_persistent_error_names_its_status_code(server):
    server.status = 503
    with pytest.raises(DataUnavailableError, match="HTTP status 503"):
        files.fetch(NAME)


@pytest.mark.parametrize("load", [lambda: files.fetch(NAME), cache.cache_on_disk(lambda: 1)])
def test_unwritable_cache_error_names_the_path(server, tmp_path, load):
    (tmp_path / "cache").write_text("A file in place of the directory")
    with pytest.raises(DataError, match="GRN_CACHE") as error:
        load()
    assert str(tmp_path / "cache") in str(error.value)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
@pytest.mark.parametrize(("umask", "expected_mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_cached_files_follow_the_umask(server, tmp_path, umask, expected_mode):
    previous_umask = os.umask(umask)
    try:
        files.fetch(NAME)
        cache.cache_on_disk(lambda: 1)()
    finally:
        os.umask(previous_umask)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in list_files(tmp_path)]
    assert modes == [expected_mode] * 2


def test_mutating_the_registry_has_no_effect():
    registry = files.registry()
    expected = registry.copy()
    registry["sha256"] = "corrupt"
    pd.testing.assert_frame_equal(files.registry(), expected)


@pytest.mark.parametrize(
    ("name", "invalidates"),
    [
        ("data/compendium_samples.tsv", True),
        ("datasets/_stress.py", True),
        ("_core/size_factors.py", True),
        ("data/figures.csv", False),
        ("report.py", False),
    ],
)
def test_cache_key_follows_the_tables_and_code_in_use(monkeypatch, tmp_path, name, invalidates):
    shutil.copytree(cache.PACKAGE, tmp_path, dirs_exist_ok=True)
    shutil.copytree(cache.PACKAGE.parent / "data", tmp_path / "data")
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    monkeypatch.setattr(cache.resources, "files", lambda _: tmp_path / "data")
    old_key = cache._compute_cache_key()
    (tmp_path / name).write_text("edited")
    assert (cache._compute_cache_key() != old_key) == invalidates


@pytest.mark.parametrize("module", ["_genes.py", "_gold.py", "_stress.py"])
def test_cache_key_covers_every_import_and_table_of_the_cached_loaders(module):
    source = (cache.PACKAGE / "datasets" / module).read_text(encoding="utf-8")
    covered = {file.stem for glob in cache.SOURCE_PATTERNS for file in cache.PACKAGE.glob(glob)}
    imported = {
        alias.name if node.module == "helpers" else node.module.rpartition(".")[2]
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and node.module.startswith("helpers")
        for alias in node.names
    }
    assert imported - covered <= {"edges", "errors", "expression"}  # Types that compute no table.
    tables = set(re.findall(r'project_table\("([^"]+)', source))
    assert tables - set(cache.TABLE_NAMES) <= {"symbols.csv"}  # Only uncached functions read it.
