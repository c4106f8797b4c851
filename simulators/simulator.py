"""Turn clean text into what a recogniser would have heard."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from cslt import InputError
from cslt._internal.writing import atomic_file
from simulators.edits import Observation, merge, observe
from simulators.error_model import GENERAL, ErrorModel
from simulators.methods import DEFAULT_METHOD, open_method
from simulators.methods.adaptation import fit_profile
from simulators.methods.candidates import EditProposer
from simulators.noise.lines import Noise, Noised, Style, noise_line
from simulators.noise.sampler import ErrorDistributions
from simulators.vocabulary import Vocabulary

SHIPPED = Path(__file__).parent / "weights/simulator.safetensors"
PROFILES = (GENERAL, "whisper", "conventional")
MOST_GUESSES = 10_000
HIGHEST_ERROR_RATE = 0.8  # past this, pairs are more likely out of step than real

_noise = lru_cache(Noise)  # validating the settings on every call would take a tenth of a line's time


class Simulator:
    """Predicts a recogniser's transcripts, and adds its errors to text. It owns its model and its method."""

    def __init__(self, model: ErrorModel, method: str = DEFAULT_METHOD, vocabulary: Vocabulary | None = None) -> None:
        self.model, self.method, self._vocabulary = model, method, vocabulary or Vocabulary()
        self._method = open_method(method, model, self._vocabulary)

    @classmethod
    def load(
        cls,
        simulator: str | Path = GENERAL,
        *,
        method: str = DEFAULT_METHOD,
        vocabulary: Iterable[str] = (),
        text: Iterable[str] = (),
    ) -> Self:
        """A shipped simulator ("general", "whisper" or "conventional"), or the one in a file.

        The words in `vocabulary` and in the sentences of `text` join those that the recogniser can write.
        """
        is_shipped = simulator in PROFILES
        if not (is_shipped or Path(simulator).is_file()):
            raise InputError(f"{simulator}: no such file; the shipped simulators are {', '.join(PROFILES)}")
        model = (
            replace(ErrorModel.read(SHIPPED), chosen=str(simulator)) if is_shipped else ErrorModel.read(Path(simulator))
        )
        return cls(model, method, Vocabulary(vocabulary, text))

    def hypotheses(self, text: str, n: int = 100, *, seed: int = 0) -> list[str]:
        """Up to `n` different transcripts, the likeliest first, in lower case without punctuation or fillers."""
        if not 1 <= n <= MOST_GUESSES:
            raise InputError(f"n should be from 1 to {MOST_GUESSES:,}, not {n}")
        return self._method.hypotheses(text, n, seed)

    def noise(
        self, text: str, wer: float = 0.1, *, seed: int = 0, line: int = 0, epoch: int = 0, style: Style = "written"
    ) -> str:
        """The text with errors at the rate `wer`, on average. The same arguments always give the same errors.

        `line` and `epoch` give other errors to the same sentence elsewhere in a corpus, and in each pass over it.
        """
        return noise_line(text, line, epoch, _noise(wer, seed, style), self._distributions).text

    def noised(self, text: str, line: int, epoch: int, noise: Noise) -> Noised:
        """As `noise`, with the tokens before and after, and the counts of words and errors."""
        return noise_line(text, line, epoch, noise, self._distributions)

    def fit(self, pairs: Iterable[tuple[str, str]]) -> Self:
        """A new simulator: the general model, adapted to a recogniser's (reference, hypothesis) pairs."""
        pairs = list(pairs)
        usable = list(observe(pairs))
        summary = _summarise(len(pairs), usable)
        model = self.model
        proposer = EditProposer.of(model.error_table, model.matrix.costs, self._vocabulary)
        profile = fit_profile(merge(usable), proposer, model.network, model.matrix)
        fitted_on = model.fitted_on | {"adapted_to": summary}
        return type(self)(
            replace(model, profiles={"own": profile}, chosen="own", fitted_on=fitted_on), self.method, self._vocabulary
        )

    def save(self, path: str | Path) -> None:
        with atomic_file(Path(path)) as draft:
            draft.write_bytes(self.model.to_bytes())

    def __reduce__(self) -> tuple[type, tuple[ErrorModel, str, Vocabulary]]:
        return type(self), (self.model, self.method, self._vocabulary)

    @cached_property
    def _distributions(self) -> ErrorDistributions:
        layers = [self.model.word_stats, *([self.model.profile.word_stats] if self.model.profile else [])]
        return ErrorDistributions(layers, self._method.substitutes, self._method.uses_observed_substitutes)


def _summarise(pairs: int, usable: Sequence[Observation]) -> dict[str, float]:
    """The counts and error rate to record in the model. Raises if the pairs are unfit to adapt to."""
    if not usable:
        raise InputError("there are no usable pairs of reference and hypothesis")
    wrong = sum(edit.errors for each in usable for edit in each.edit_counts())
    rate = wrong / sum(len(each.sentence.words) for each in usable)
    if not wrong:
        raise InputError("the hypotheses have no errors to learn from: they say what the references say")
    if rate > HIGHEST_ERROR_RATE:
        raise InputError(f"{min(rate, 1):.0%} of the words are wrong: are the two sides in step, and both in English?")
    return {"pairs": len(usable), "left_out": pairs - len(usable), "word_error_rate": round(rate, 4)}
