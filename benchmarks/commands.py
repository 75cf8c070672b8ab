"""Run ``grn`` as a user does, on files made for the purpose, and measure the whole process."""

import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from helpers.expression import Expression
from report import build_single_thread_environment

GRN = Path(sys.executable).with_name("grn")
# A process's peak memory starts from its parent's size, so a small parent starts it.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass(frozen=True)
class CommandResult:
    """A finished process: its exit status, CPU time, peak memory and standard error."""

    status: int
    seconds: float
    gigabytes: float
    stderr: str


def run_command(*command: str | Path, cap_gigabytes: float | None = None) -> CommandResult:
    """Run on one thread, within a cap on the address space. Linux only."""

    def limit_address_space() -> None:
        if cap_gigabytes:
            resource.setrlimit(resource.RLIMIT_AS, (int(cap_gigabytes * 1e9),) * 2)

    environment = build_single_thread_environment()
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package comes compiled.
    launcher = [sys.executable, "-c", LAUNCHER, *command]
    result = subprocess.run(
        launcher, capture_output=True, text=True, env=environment, preexec_fn=limit_address_space
    )
    status, seconds, kilobytes = result.stdout.split()
    return CommandResult(int(status), float(seconds), int(kilobytes) * 1024 / 1e9, result.stderr)


def write_inputs(expression: Expression, regulator_count: int, directory: Path) -> list[str | Path]:
    """Save an experiment whose first genes regulate; return the command that analyses it."""
    values_path, metadata_path, regulators_path = (
        directory / name for name in ("values.tsv", "sheet.tsv", "tfs.txt")
    )
    expression.values.round(4).to_csv(values_path, sep="\t")
    expression.samples.to_csv(metadata_path, sep="\t")
    regulators_path.write_text("\n".join(expression.genes[:regulator_count]))
    return [GRN, "infer", values_path, "--samples", metadata_path, "--regulators", regulators_path]
