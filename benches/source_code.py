"""Source mutation beside universalmutator and mutmut, on seven projects from registries.

    python benches/source_code.py FOLDER [--twin] [SUBJECT...]

FOLDER keeps the downloads. With --twin, 200 sampled verdicts are compared with those of --plain.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import BINARY

CORES = 2
TWIN_SAMPLE = 200
CMAKE_SETUP = "cmake -S . -B build"
CMAKE = "cmake --build build && cd build && ctest --stop-on-failure"
JSMN = ["test_default", "test_strict", "test_links", "test_strict_links"]
JSMN_FLAGS = ["", "-DJSMN_STRICT", "-DJSMN_PARENT_LINKS", "-DJSMN_STRICT -DJSMN_PARENT_LINKS"]
JSMN_BUILDS = [
    f"cc {flags} test/tests.c -o {name}" for name, flags in zip(JSMN, JSMN_FLAGS, strict=True)
]


@dataclass
class Subject:
    package: str
    path: str
    options: list[str] = field(default_factory=list)
    # How universalmutator builds and tests, and how many of its mutants are timed.
    command: str = ""
    peer_sample: int = 0
    # Further settings for mutmut, which must leave out the tests that fail under it.
    mutmut: str = ""


SUBJECTS = {
    "jsmn": Subject("jsmn", "jsmn.h", command="make test", peer_sample=150),
    "jsmn-programs": Subject(
        "jsmn",
        "jsmn.h",
        ["--build", " && ".join(JSMN_BUILDS), "--test", " && ".join(f"./{name}" for name in JSMN)],
        " && ".join(f"{build} && ./{name}" for name, build in zip(JSMN, JSMN_BUILDS, strict=True)),
        150,
    ),
    "cjson": Subject("cjson", "cJSON.c", command=CMAKE, peer_sample=40),
    "http-parser": Subject("http-parser", "http_parser.c", ["--sample", "200"], "make test", 40),
    "tinyxml2": Subject("tinyxml2", "tinyxml2.cpp", command=CMAKE, peer_sample=80),
    "inflection": Subject(
        "inflection==0.6.1", "inflection", mutmut='also_copy = ["test_inflection.py"]'
    ),
    "semver": Subject(
        "semver==3.2.2",
        "src",
        mutmut='also_copy = ["docs", ".pytest.ini"]\npytest_add_cli_args = ["--no-cov"]\n'
        'pytest_add_cli_args_test_selection = ["tests", "-k", "not (pysemver or from_main)"]',
    ),
    "humanize": Subject(
        "humanize==4.17.0",
        "src",
        ["--test", "python -m pytest --ignore tests/test_benchmarks.py"],
        mutmut='also_copy = ["scripts"]\npytest_add_cli_args = '
        '["--ignore=tests/test_benchmarks.py", "-k", "not (naturalsize or natural_list)"]',
    ),
}


def shell(line: str, folder: Path) -> float:
    start = time.monotonic()
    subprocess.run(line, shell=True, cwd=folder, check=True, capture_output=True)
    return time.monotonic() - start


def fetch(subject: Subject, downloads: Path) -> Path:
    name = subject.package.split("==")[0]
    if not any(downloads.glob(f"{name}-*/")):
        if "==" in subject.package:
            pip = f"{sys.executable} -m pip download --no-deps --no-binary {name}"
            shell(f"{pip} {subject.package} && tar xf {name}-*.tar.gz", downloads)
        else:
            shell(f"apt-get source {name}", downloads)
    return next(downloads.glob(f"{name}-*/"))


def mutineer(subject: Subject, folder: Path, *options: str) -> tuple[dict[str, Any], float]:
    own = [] if "--sample" in options and "--sample" in subject.options else subject.options
    command = [str(BINARY), "run", subject.path, *own, *options, "--json", "--jobs", str(CORES)]
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return json.loads(done.stdout), time.monotonic() - start


def universalmutator(subject: Subject, folder: Path) -> tuple[int, float]:
    """It uses one core. Only judging is timed, and a mutant that does not compile counts."""
    if subject.command == CMAKE:
        shell(CMAKE_SETUP, folder)
    timeout = 2 * shell(subject.command, folder) + 1
    language = "cpp" if subject.path.endswith(".cpp") else "c"
    shell(f"mkdir m && mutate {subject.path} {language} --noCheck --mutantDir m", folder)
    options = f"--mutantDir m --numMutants {subject.peer_sample} --timeout {timeout} --seed 1"
    analyse = f"analyze_mutants {subject.path} '{subject.command}' {options}"
    seconds = shell(f"ulimit -v 4000000; {analyse}", folder)
    lists = [(folder / name).read_text().split() for name in ("killed.txt", "notkilled.txt")]
    return sum(map(len, lists)), seconds


def mutmut(subject: Subject, folder: Path) -> tuple[int, float]:
    """Mutants for which it finds no test do not count."""
    with (folder / "pyproject.toml").open("a") as settings:
        settings.write(f'\n[tool.mutmut]\nsource_paths = ["{subject.path}"]\n{subject.mutmut}\n')
    seconds = shell(f"mutmut run --max-children {CORES}", folder)
    shell("mutmut export-cicd-stats", folder)
    counts = json.loads((folder / "mutants/mutmut-cicd-stats.json").read_text())
    print(f"  mutmut leaves {counts['no_tests']} of {counts['total']} unjudged")
    return counts["total"] - counts["no_tests"], seconds * CORES


def compare_speed(subject: Subject, folder: Path) -> None:
    report, seconds = mutineer(subject, folder)
    rate = len(report["mutants"]) / seconds / CORES
    print(f"  Mutineer: {report['counts']}, {report['judged_plainly']} of them plainly")
    print(f"  Mutineer: {len(report['mutants'])} in {seconds:.1f} s, {rate:.2f} a second and core")
    peer = universalmutator if subject.command else mutmut
    with tempfile.TemporaryDirectory() as scratch:
        verdicts, core_seconds = peer(subject, shutil.copytree(folder, Path(scratch, "copy")))
    peer_rate = verdicts / core_seconds
    print(f"  {peer.__name__}: {verdicts} at {peer_rate:.2f}; ratio {rate / peer_rate:.1f}")


def compare_verdicts(subject: Subject, folder: Path) -> None:
    sample = ["--sample", str(TWIN_SAMPLE)]
    fast, plain = (mutineer(subject, folder, *sample, *more)[0] for more in ([], ["--plain"]))
    pairs = list(zip(fast["mutants"], plain["mutants"], strict=True))
    different = [(one, other) for one, other in pairs if one["verdict"] != other["verdict"]]
    print(f"  {len(pairs) - len(different)} of {len(pairs)} agree")
    for one, other in different:
        print(f"  line {one['line']}: {one['description']}: {one['verdict']}, {other['verdict']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("subjects", nargs="*", metavar="subject")
    parser.add_argument("--twin", action="store_true")
    arguments = parser.parse_intermixed_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    arguments.folder.mkdir(exist_ok=True)
    for name in arguments.subjects or SUBJECTS:
        print(name, flush=True)
        compare = compare_verdicts if arguments.twin else compare_speed
        compare(SUBJECTS[name], fetch(SUBJECTS[name], arguments.folder))


if __name__ == "__main__":
    main()
