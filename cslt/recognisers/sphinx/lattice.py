"""Collapse pocketsphinx's lattice into a confusion network, with the best path as its pivot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from pocketsphinx import Lattice

from cslt.values import Seconds

NEGLIGIBLE = 1e-4


class Arc(NamedTuple):
    word: str  # empty for silence and noise
    start: Seconds
    end: Seconds
    posterior: float


def read_arcs(lattice: Lattice) -> list[Arc]:
    """The Python bindings can only write a lattice out."""
    with TemporaryDirectory() as folder:
        lattice.write_htk(str(path := Path(folder, "lattice")))
        return list(_parse_htk(path.read_text("utf-8")))


def confusion_network(pivot: Sequence[Arc], arcs: Sequence[Arc]) -> list[dict[str, float]]:
    """For each slot, every word's posterior; "" takes what is left. An arc joins the slot that it overlaps most."""
    slots: list[dict[str, float]] = [defaultdict(float) for _ in pivot]
    starts, ends = np.array([arc.start for arc in pivot]), np.array([arc.end for arc in pivot])
    for arc in arcs:
        if arc.word:
            slots[(ends.clip(max=arc.end) - starts.clip(min=arc.start)).argmax()][arc.word] += arc.posterior
    # Two short words on one path can share a slot, which then holds more than all the probability.
    return [
        {word: mass / max(total, 1) for word, mass in slot.items()} | {"": max(1 - total, 0)}
        for slot, total in zip(slots, [sum(slot.values()) for slot in slots], strict=True)
    ]


def _parse_htk(text: str) -> Iterator[Arc]:
    """Here a node holds a word and the time at which it starts, and the links leave it."""
    nodes = {}
    for line in text.splitlines():
        if line.startswith(("I=", "J=")):
            fields = dict(field.split("=", 1) for field in line.split())
            if "I" in fields:
                nodes[fields["I"]] = "" if fields["W"].startswith("!") else fields["W"], float(fields["t"])
            elif float(fields["p"]) > NEGLIGIBLE:
                yield Arc(*nodes[fields["S"]], nodes[fields["E"]][1], float(fields["p"]))
