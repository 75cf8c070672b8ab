"""The manual's commands and Python examples give the output that it prints."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from chapters import ROOT


def extract_code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", ["README.md", "book/appendix/grn.md"])
def test_command_output_matches_the_manual(working_directory, page):
    steps = re.findall(
        r"^\$ (.+)\n((?:(?!\$ ).*\n)*)", "".join(extract_code_blocks(page, "console")), re.M
    )
    assert steps
    for command, expected in steps:
        result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        assert result.returncode == 0, f"{command}\n{result.stderr}"
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, result.stdout, flags), result.stdout


def test_python_output_matches_the_manual(working_directory):
    text = "\n".join(extract_code_blocks("book/appendix/helpers.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, "helpers.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert results.attempted > 0
    assert results.failed == 0
