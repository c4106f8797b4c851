"""Grid search for the deletion and insertion offsets of the phone confusion costs.

The costs steer the search for sound-alikes, whose lists have a fixed length. The objective is the recall of those
lists: the share of real substitution errors, in sentences that the matrix was not counted on, that they contain.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from pydantic import Field, PositiveInt

from cslt import InputError
from cslt._internal.bootstrap import bootstrap
from cslt._internal.progress import track
from cslt.formats.tables import read_pairs
from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.training.recipes import DataFolders, Recipe, Settings
from simulators.confusions import DELETION_OFFSET, INSERTION_OFFSET, ConfusionMatrix
from simulators.edits import Observation, Words, merge, observe
from simulators.training import GroupSettings
from simulators.vocabulary import Vocabulary

MOST_SAID, MOST_HEARD = 3, 2  # words; the search for sound-alikes finds no longer error
OBJECTIVE = "recall of held-out substitution errors among the sound-alikes of the words said"
ORIGIN = "chosen on training data before this search was written; that procedure was not recorded"


class CostSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    pair_step: PositiveInt = 1  # each nth pair of every file is read
    errors: PositiveInt = 2000  # the most that are scored
    deletion_offsets: list[float] = Field(min_length=1)
    insertion_offsets: list[float] = Field(min_length=1)


def build(recipe: Recipe, data: DataFolders) -> bytes:
    """A JSON record of the best offsets, those in use, and every score. It changes nothing that is in use."""
    settings = recipe.settings(CostSettings)
    files = (list(read_pairs([data.find(name)])) for group in settings.groups for name in group.pairs)
    sentences = merge(each for pairs in files for each in observe(pairs[:: settings.pair_step]))
    counted, held_out = sentences[::2], sentences[1::2]
    if not (errors := list(_substitutions(held_out))):
        raise InputError("too little data: the held-out sentences have no substitution errors")
    errors = [errors[index] for index in np.random.default_rng(0).permutation(len(errors))[: settings.errors]]

    matrix, frequencies = ConfusionMatrix.of(counted), Vocabulary().frequencies
    in_use = DELETION_OFFSET, INSERTION_OFFSET
    grid = dict.fromkeys([in_use, *product(settings.deletion_offsets, settings.insertion_offsets)])
    found = {
        offsets: _found(errors, SoundAlikes(frequencies, matrix.costs_with(*offsets)))
        for offsets in track(grid, "searching", len(grid))
    }
    best = max(found, key=lambda offsets: found[offsets].sum())  # a tie goes to those in use
    differences = found[best] - found[in_use]
    gain = bootstrap(lambda drawn: differences[drawn].mean(), len(errors))

    def scored(offsets: tuple[float, float]) -> dict[str, float]:
        return {"deletion": offsets[0], "insertion": offsets[1], "recall": round(found[offsets].mean(), 4)}

    record = {
        "objective": OBJECTIVE,
        "in_use": scored(in_use) | {"origin": ORIGIN},
        "best": scored(best),
        "gain_of_best": {name: round(value, 4) for name, value in gain._asdict().items()},  # with its 95% interval
        "grid": list(map(scored, sorted(found))),
        "fitted_on": {"recipe": settings.model_dump(), "matrix_sentences": len(counted), "errors": len(errors)},
    }
    return f"{json.dumps(record, indent=1)}\n".encode()


def _substitutions(observations: Sequence[Observation]) -> Iterator[tuple[Words, Words]]:
    """The words said and heard. An error that several recognisers made in one sentence counts once."""
    for each in observations:
        for start, stop, heard in each.edit_counts():
            if 0 < stop - start <= MOST_SAID and 0 < len(heard) <= MOST_HEARD:
                yield each.sentence.words[start:stop], heard


def _found(errors: Sequence[tuple[Words, Words]], sound_alikes: SoundAlikes) -> np.ndarray:
    """1 for each error that the search proposes, and 0 for the others."""
    hits = [any(match[:3] == (0, len(said), heard) for match in sound_alikes.search(said)) for said, heard in errors]
    return np.array(hits, float)
