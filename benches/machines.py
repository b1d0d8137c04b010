"""Measures the state machine commands; docs/performance.md gives the method and the results.

Run `cargo build --release` first. `speed` needs AALpy, from benches/requirements.txt.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measure import BINARY, ROOT, measure

# Name, states, events and shape. Three times the states make ten times the mutants.
LARGE_MACHINES = [
    ("random", 289, 138, "random"),
    ("mostly loops", 289, 138, "loops"),
    ("mostly refusals", 289, 138, "refusals"),
    ("random, ten times the mutants", 914, 138, "random"),
    ("mostly into one error state", 289, 138, "sink"),
]


def mutineer(*words: str | Path) -> tuple[Any, float]:
    """The command's JSON, and the seconds that the whole process took."""
    start = time.perf_counter()
    done = subprocess.run([BINARY, *words, "--json"], check=True, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - start
    return json.loads(done.stdout), seconds


def sizes(models: list[Path], _: Path) -> None:
    for model in models:
        figures = []
        for flags in [[], ["--complete"], ["--complete", "--extra-states", "1"]]:
            suite, seconds = mutineer("generate", model, *flags)
            figures.append(
                f"{' '.join(['generate', *flags])}: {suite['steps']:,} in {seconds:.2f} s"
            )
        print(model.name, *figures, sep=" | ")


def speed(models: list[Path], folder: Path) -> None:
    import aalpy_peer  # noqa: PLC0415  the other measurements work without AALpy

    for model in models:
        machine, rng = aalpy_peer.load(model), random.Random(1)
        events = sorted(machine.get_input_alphabet())
        walks = [rng.choices(events, k=rng.randint(1, 12)) for _ in range(40)]
        generated = [test["steps"] for test in mutineer("generate", model)[0]["tests"]]
        for name, words in [("40 random walks", walks), ("the generated suite", generated)]:
            tests = folder / "suite.tests"
            with tests.open("w") as file:
                for word in words:
                    steps = zip(word, aalpy_peer.outputs_of(machine, word) or [], strict=True)
                    print(", ".join(f'"{event}"/"{output}"' for event, output in steps), file=file)
            runs = [mutineer("run", model, tests, "--summary", "--jobs", "1") for _ in range(21)]
            ours = statistics.median(seconds for _, seconds in runs)
            start = time.perf_counter()
            counts = aalpy_peer.verdicts(model, words)
            theirs = time.perf_counter() - start
            if counts != +Counter(runs[0][0]["counts"]):
                sys.exit(f"the verdicts differ: {counts} and {runs[0][0]['counts']}")
            print(f"{model.name}, {name}: {dict(counts)}")
            print(
                f"run {ours * 1000:.1f} ms, AALpy {theirs:.1f} s: {theirs / ours:.0f}x", flush=True
            )
            twin = ["cargo", "bench", "--quiet", "--bench", "plain_twin", "--"]
            subprocess.run([*twin, model.resolve(), tests], check=True, cwd=ROOT)


def large_machine(states: int, events: int, shape: str) -> str:
    """A Mealy machine with ten outputs. A ring through all its states keeps them within reach."""
    rng, lines = random.Random(1), ["digraph {", "__start0 -> s0"]
    last = states - 1
    for state in range(states):
        for event in range(events):
            target, output = rng.randrange(states), rng.randrange(10)
            if shape == "sink" and state == last:
                target, output = last, 0
            elif event == state % events:
                target = (state + 1) % states
            elif shape != "random" and rng.random() > 0.03:
                if shape == "refusals":
                    continue
                target, output = (last if shape == "sink" else state), 0
            lines.append(f's{state} -> s{target} [label="e{event}/o{output}"]')
    return "\n".join([*lines, "}"])


def measured(*words: str | Path) -> str:
    """The result of a command, with its time and memory as GNU time reports them."""
    run = measure(BINARY, *words)
    lines = run.output.splitlines()
    result = next(line for line in lines if line.startswith(("Wrote", "Mutation")))
    return f"{run}: {result.partition(' to ')[0]}"


def scale(_: list[Path], folder: Path) -> None:
    model, tests, complete = folder / "large.dot", folder / "a.tests", folder / "b.tests"
    for name, states, events, shape in LARGE_MACHINES:
        model.write_text(large_machine(states, events, shape))
        print(f"{name}, {states} x {events}")
        print("  generate", measured("generate", model, "-o", tests))
        print("  run --summary", measured("run", model, tests, "--summary"))
        print("  --complete", measured("generate", model, "--complete", "-o", complete), flush=True)


def main() -> None:
    measurements = {"sizes": sizes, "speed": speed, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=measurements)
    parser.add_argument("models", nargs="*", type=Path, help="Mealy machines in DOT")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measurements[arguments.measurement](arguments.models, Path(folder))


if __name__ == "__main__":
    main()
