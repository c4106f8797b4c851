"""pocketsphinx as a recogniser: a conventional HMM system, with lattice posteriors and confusion networks."""

from pathlib import Path

from cslt.audio.sphinx import FRAMES_PER_SECOND, PRUNED, decode, new_decoder
from cslt.recognisers.sphinx.lattice import Arc, confusion_network, read_arcs
from cslt.text.lexicon import without_variant
from cslt.values import Rival, Samples, Word

WEAKEST_RIVAL = 0.01


class Sphinx:
    """With its own trigram, or with the words and probabilities of an ARPA file."""

    name = "sphinx"

    def __init__(self, language_model: Path | None = None) -> None:
        self._decoder = new_decoder(**PRUNED, **({"lm": str(language_model)} if language_model else {}))

    def recognise(self, samples: Samples) -> list[Word]:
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
