"""Chen et al.'s training errors: decode each fold with a language model that lacks its text and its rarest words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from cslt import Pipeline, Segment
from cslt._internal.executor import process_map
from cslt.phonetics.lexicon import frequencies, lexicon
from cslt.phonetics.pronunciation import spoken_words
from cslt.recognisers.sphinx import Sphinx
from cslt.text.ngrams import write_trigram
from cslt.training.recipes import DataFolders
from detectors.training.corpus import Example, Take, listen, remembered_examples
from detectors.training.settings import JackknifeSettings

RAREST_WORD = 1e-6  # leaves about 30,000

Sentences = list[list[str]]


def jackknife(takes: Sequence[Take], settings: JackknifeSettings, data: DataFolders) -> list[Example]:
    fold_of = {take: index * settings.folds // len(takes) for index, take in enumerate(takes)}

    def compute(missing: list[Take]) -> Iterator[list[Segment]]:
        background = [spoken_words(text) for each in settings.background for text in each.read(data)]

        def job(fold: int) -> tuple[list[Take], Sentences, Sentences]:
            own, others = (
                [_said(take) for take in takes if (fold_of[take] == fold) == inside] for inside in (True, False)
            )
            return [take for take in missing if fold_of[take] == fold], own, others + background

        return chain.from_iterable(process_map(_decode_fold, map(job, sorted({fold_of[take] for take in missing}))))

    return remembered_examples(f"jack-knifing {len(takes)} clips, {settings}", takes, compute)


def fold_vocabulary(own: Sentences, others: Sentences) -> dict[str, float]:
    """Words with their prior frequencies, less the fold's singletons: those said once there, and nowhere else."""
    elsewhere = set(chain.from_iterable(others))
    singletons = {word for word, count in Counter(chain.from_iterable(own)).items() if count == 1} - elsewhere
    shares = frequencies()
    return {
        word: shares.get(word, 0)
        for word in lexicon()
        if word not in singletons and (word in elsewhere or shares.get(word, 0) >= RAREST_WORD)
    }


def _said(take: Take) -> list[str]:
    return spoken_words(take.recording.text or "")


def _decode_fold(job: tuple[list[Take], Sentences, Sentences]) -> list[list[Segment]]:
    takes, own, others = job
    with TemporaryDirectory() as folder:
        write_trigram(others, fold_vocabulary(own, others), path := Path(folder, "fold.arpa"))
        return list(listen(Pipeline(None, Sphinx(path)), takes))
