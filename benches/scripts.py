"""Measures how `check` grows with the state; docs/performance.md gives the method and the results.

Run `cargo build --release` first. It needs GNU time.
"""

import tempfile
from pathlib import Path

from measure import BINARY, ROOT, measure

MODEL = ROOT / "examples/library/library.use"


def flat_script(shelves: int) -> str:
    """One statement a line, for ten objects a shelf."""
    lines = []
    for shelf in (f"s{number}" for number in range(shelves)):
        lines += [f"!new Shelf('{shelf}')", f"!{shelf}.capacity := 9"]
        for book in (f"{shelf}b{number}" for number in range(9)):
            lines += [f"!new Book('{book}')", f"!{book}.isbn := '{book}'"]
            lines.append(f"!insert ({shelf}, {book}) into Holds")
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "state.soil"
        for shelves in [1_000, 10_000, 100_000]:
            script.write_text(flat_script(shelves))
            run = measure(BINARY, "check", MODEL, "--state", script)
            print(run.output.splitlines()[-1], run, sep="; ")


if __name__ == "__main__":
    main()
