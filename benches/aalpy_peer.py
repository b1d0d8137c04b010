"""The same jobs done with AALpy, for Mealy machines that accept every event in every state."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aalpy.utils import bisimilar, load_automaton_from_file

Word = list[str]


def load(path: Path) -> Any:
    return load_automaton_from_file(path, "mealy")


def mutate_in_place(machine: Any) -> Iterator[None]:
    """Turns the machine into each of its mutants, which is far cheaper than copying it."""
    outputs = {output for state in machine.states for output in state.output_fun.values()}
    for state in machine.states:
        for event, target in list(state.transitions.items()):
            output = state.output_fun[event]
            del state.transitions[event], state.output_fun[event]
            yield
            state.output_fun[event] = output
            for other in machine.states:
                if other is not target:
                    state.transitions[event] = other
                    yield
            state.transitions[event] = target
            for other in outputs - {output}:
                state.output_fun[event] = other
                yield
            state.output_fun[event] = output


def outputs_of(machine: Any, word: Word) -> list[str] | None:
    try:
        return list(machine.execute_sequence(machine.initial_state, word))
    except KeyError:
        return None


def verdicts(path: Path, words: list[Word]) -> Counter[str]:
    """Stops at each mutant's first killer, and asks AALpy whether a survivor is equivalent."""
    machine, mutant = load(path), load(path)
    tests = [(word, outputs_of(machine, word)) for word in words]
    counts: Counter[str] = Counter()
    for _ in mutate_in_place(mutant):
        if any(outputs_of(mutant, word) != expected for word, expected in tests):
            counts["killed"] += 1
        else:
            counts["equivalent" if bisimilar(machine, mutant) else "survived"] += 1
    return counts
