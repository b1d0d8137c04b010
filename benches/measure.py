"""Runs a command under GNU time."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARY = ROOT / "target/release/mutineer"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes} MB"


def measure(*command: str | Path) -> Run:
    timed: list[str | Path] = ["time", "--format", "%e %U %S %M", *command]
    done = subprocess.run(timed, check=True, capture_output=True, text=True)
    seconds, user, system, kilobytes = done.stderr.split()[-4:]
    return Run(float(seconds), float(user) + float(system), int(kilobytes) // 1024, done.stdout)
