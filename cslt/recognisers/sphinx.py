"""pocketsphinx as a recogniser: a conventional HMM system, with lattice posteriors and confusion networks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

import numpy as np
from pocketsphinx import Lattice

from cslt.phonetics.decoder import FRAMES_PER_SECOND, PRUNED, decode, new_decoder
from cslt.phonetics.lexicon import without_variant
from cslt.recognisers import Recogniser, RecognitionOptions, segment_of
from cslt.values import Clip, Rival, Samples, Seconds, Segment, Word

WEAKEST_RIVAL = 0.01

NEGLIGIBLE = 1e-4


class Sphinx(Recogniser):
    """With its own trigram, or with an ARPA file's words and probabilities. It always runs on one CPU core."""

    def __init__(self, name: str, *_: object, language_model: Path | None = None) -> None:
        self.name, self._lock = name, Lock()
        self._decoder = new_decoder(**PRUNED, **({"lm": str(language_model)} if language_model else {}))

    def recognise_batch(self, clips: Sequence[Clip], options: RecognitionOptions) -> list[Segment]:
        self.require_english(options)
        with self._lock:
            return [segment_of(self._recognise(clip.samples), clip, options.language) for clip in clips]

    def _recognise(self, samples: Samples) -> list[Word]:
        decode(self._decoder, samples)
        best = [
            Arc(
                "" if part.word[0] in "<[" else without_variant(part.word),
                part.start_frame / FRAMES_PER_SECOND,
                (part.end_frame + 1) / FRAMES_PER_SECOND,
                min(part.prob, 1),
            )
            for part in self._decoder.seg() or ()
        ]
        if not any(arc.word for arc in best):
            return []
        slots = confusion_network(best, read_arcs(self._decoder.get_lattice()))
        return [
            Word(arc.word, arc.start, arc.end, arc.posterior, rivals=_rivals(arc.word, slot))
            for arc, slot in zip(best, slots, strict=True)
            if arc.word
        ]


def _rivals(word: str, slot: dict[str, float]) -> tuple[Rival, ...]:
    likeliest = sorted(slot, key=slot.__getitem__, reverse=True)
    return tuple(Rival(text, slot[text]) for text in likeliest if text != word and slot[text] >= WEAKEST_RIVAL)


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
