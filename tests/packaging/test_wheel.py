"""The package works outside the checkout, with no more than the dependencies that it declares."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from resources import require_package_index

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run_command(*command, cwd):
    unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "GIT_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install_package(bin_directory, *arguments):
    run_command(
        *PIP,
        "--python",
        bin_directory / "python",
        "install",
        "--no-compile",
        *arguments,
        cwd=bin_directory,
    )


def assert_infers(bin_directory, working_directory):
    run_command(bin_directory / "grn", "fetch", "example", cwd=working_directory)
    infer = [bin_directory / "grn", "infer", "example_expression.tsv"]
    assert run_command(*infer, cwd=working_directory).startswith("regulator\ttarget\tscore\tsign\t")
    package_path = run_command(
        bin_directory / "python",
        "-c",
        "import helpers; print(helpers.__file__)",
        cwd=working_directory,
    )
    assert Path(package_path.strip()).is_relative_to(bin_directory.parent)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what the package is built from, since a build leaves files behind."""
    require_package_index()
    copy = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for name in ("helpers", "data"):
        shutil.copytree(ROOT / name, copy / name)
    return copy


@pytest.fixture(scope="module")
def bin_directory(source, tmp_path_factory):
    """The executables of a new environment that holds the wheel."""
    working_directory = tmp_path_factory.mktemp("installed")
    run_command(sys.executable, "-m", "build", "--wheel", "--outdir", working_directory, cwd=source)
    venv.create(working_directory / "env", symlinks=os.name != "nt")
    bin_directory = working_directory / "env" / Path(sys.executable).parent.name
    install_package(bin_directory, *working_directory.glob("*.whl"))
    return bin_directory


def test_wheel_runs_without_the_book_extra(source, bin_directory, tmp_path):
    assert_infers(bin_directory, tmp_path)
    arguments = ["example_expression.tsv", "--method", "partial", "--out", "report.html"]
    run_command(bin_directory / "grn", "infer", *arguments, cwd=tmp_path)
    assert "cytoscape" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not [*bin_directory.glob("jupyter-book*"), *bin_directory.glob("sphinx*")]
    (package,) = bin_directory.parent.glob("**/site-packages/helpers")
    modules = {path.relative_to(source / "helpers") for path in source.glob("helpers/**/*.py")}
    assert not [module for module in modules if not (package / module).exists()]


def test_install_from_git_url(source, bin_directory, tmp_path):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Source"]):
        run_command("git", *step, cwd=source)
    install_package(bin_directory, "--force-reinstall", "--no-deps", f"git+{source.as_uri()}")
    assert_infers(bin_directory, tmp_path)
