"""The features that a self-contained detector computes in its graph, from words, confidences and times.

None looks further than twelve words, so a sentence and an hour's transcript are judged alike.
"""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from cslt._internal.onnx_builder import END, Tensor
from detectors.graph.batch import Batch
from detectors.graph.lookup import EDGE, FIRST_WORD, RADIX, WORD_COLUMNS, Tables, word_numbers

SOFTENING = 0.002  # keeps the log odds of 0 and 1 finite

Columns = dict[str, Tensor]

PRIOR_COUNT = 3.0  # a pair's error rate is smoothed towards its word's, with this weight
OF_NEIGHBOURS = (
    *("confidence", "confidence_over_usual", "duration", "duration_over_usual", "pause_before", "pause_after"),
    *("zipf", "said", "error_rate", "error_rate_before", "error_rate_after", "is_repeated", "triple_said"),
    *("fit_before", "fit_after", "english_before", "english_after"),
)
AVERAGED = (
    *("certainty", "is_sure", "confidence"),  # these also show the scale of the recogniser's confidences
    *("duration_over_usual", "error_rate", "zipf", "fit_before", "english_before"),
)
SURE = 0.995
NEAR, FAR = 2, 12  # words on either side


class TranscriptBatch(Batch):
    """Each attribute is batch by words by 1, but `pairs`, which has the keys before and after each word."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__("words", TensorProto.STRING)
        confidence, start, end = (
            self.by_word(self.input(["batch", "words"], name)) for name in ("confidence", "start", "end")
        )
        self.numbers = self.by_word(word_numbers(self, "words", vocabulary))
        self.confidence = self.Where(self.IsNaN(confidence), np.nan, self.Clip(confidence, 0.0, 1.0))
        self.log_odds = self.Log(
            self.Div(self.Add(self.confidence, SOFTENING), self.Sub(1 + SOFTENING, self.confidence))
        )
        self.duration = self._log_time(start, end)
        self.pause = self._log_time(self.neighbours(end, 1)[0], start)  # before the word

        before, _, after = self.neighbours(self.numbers, 1, beyond=EDGE)
        pair = self._key(before, self.numbers)
        self.pairs = self.Concat(pair, self._key(self.numbers, after), axis=2)
        self.triples = self._key(pair, after)

    def _key(self, gram: Tensor, last: Tensor) -> Tensor:
        return self.Add(self.Mul(gram, RADIX), last)

    def _log_time(self, start: Tensor, end: Tensor) -> Tensor:
        """Rounded to hundredths, so that float32's lower precision late in a long recording changes nothing."""
        hundredths = self.Round(self.Add(self.Mul(self.Sub(end, start), 100.0), 0.15))
        return self.Where(self.IsNaN(hundredths), np.nan, self.Log(self.Add(self.Clip(hundredths, 0.0, 300.0), 2.0)))


def transcript_columns(graph: TranscriptBatch, tables: Tables) -> tuple[list[str], Tensor]:
    """Their names, and their values: batch by words by columns."""
    own = _of_word(graph, tables)
    own |= _of_grams(graph, tables, own) | _of_repeats(graph)
    own["confidence_over_nearby"] = graph.Sub(graph.log_odds, _known_mean(graph, graph.log_odds, FAR))
    certainty = {"certainty": graph.confidence, "is_sure": graph.Floor(graph.Div(graph.confidence, SURE))}

    def stacked(names: tuple[str, ...]) -> Tensor:
        return graph.Concat(*((own | certainty)[name] for name in names), axis=2)

    before, _, after = graph.neighbours(stacked(OF_NEIGHBOURS), 1)
    far_before, *_, far_after = graph.neighbours(graph.log_odds, 2)
    averaged = stacked(AVERAGED)
    groups = [
        *(([name], column) for name, column in own.items()),
        ([f"previous_{name}" for name in OF_NEIGHBOURS], before),
        ([f"next_{name}" for name in OF_NEIGHBOURS], after),
        (["confidence_two_before"], far_before),
        (["confidence_two_after"], far_after),
        ([f"near_{name}" for name in AVERAGED], _known_mean(graph, averaged, NEAR)),
        ([f"far_{name}" for name in AVERAGED], _known_mean(graph, averaged, FAR)),
        (["words_nearby"], _window_sum(graph, graph.Cast(graph.is_word, to=TensorProto.FLOAT), FAR)),
    ]
    return [name for names, _ in groups for name in names], graph.Concat(*(values for _, values in groups), axis=2)


def _of_word(graph: TranscriptBatch, tables: Tables) -> Columns:
    rows = graph.Gather(tables.words.astype(np.float16), graph.Squeeze(graph.numbers, [2]))
    known = dict(zip(WORD_COLUMNS, graph.split(graph.Cast(rows, to=TensorProto.FLOAT), len(WORD_COLUMNS)), strict=True))
    return known | {
        "shape": graph.Cast(graph.Min(graph.numbers, FIRST_WORD), to=TensorProto.FLOAT),
        "said_over_heard": graph.Sub(known["said"], known["heard"]),
        "confidence": graph.log_odds,
        "confidence_over_usual": graph.Sub(graph.log_odds, known["usual_confidence"]),
        "duration": graph.duration,
        "duration_over_usual": graph.Sub(graph.duration, known["usual_duration"]),
        "pause_before": graph.pause,
        "pause_after": graph.neighbours(graph.pause, 1)[2],
    }


def _of_grams(graph: TranscriptBatch, tables: Tables, word: Columns) -> Columns:
    columns = {"triple_said": graph.Squeeze(tables.triples.look_up(graph, graph.triples), [3])}
    pairs = graph.Concat(*(table.look_up(graph, graph.pairs) for table in (tables.pairs, tables.english)), axis=3)
    said_beside = graph.neighbours(word["said"], 1)[::2]
    for index, side in enumerate(("before", "after")):
        said, heard, *errors, english = graph.split(graph.Gather(pairs, index, axis=2), 5)
        by_chance = graph.Mul(graph.Exp(graph.Add(word["said"], said_beside[index])), 1 / tables.words_said)
        wrong = graph.Add(errors[1 - index], graph.Mul(word["error_rate"], PRIOR_COUNT))
        columns |= {
            f"said_{side}": said,
            f"heard_{side}": heard,
            f"error_rate_{side}": graph.Div(wrong, graph.Add(heard, PRIOR_COUNT)),
            f"fit_{side}": graph.Log(graph.Div(graph.Add(said, 0.3), graph.Add(by_chance, 0.3))),
            f"english_{side}": graph.Log(graph.Add(english, 1.0)),
        }
    return columns


def _of_repeats(graph: TranscriptBatch) -> Columns:
    two_before, before, _, after, two_after = graph.neighbours(graph.numbers, 2, beyond=EDGE)
    others = {"repeats": before, "is_repeated": after, "repeats_later": two_before, "is_repeated_later": two_after}
    return {name: graph.Cast(graph.Equal(graph.numbers, other), to=TensorProto.FLOAT) for name, other in others.items()}


def _known_mean(graph: TranscriptBatch, values: Tensor, reach: int) -> Tensor:
    """NaN where nothing is known."""
    is_known = graph.And(graph.is_word, graph.Not(graph.IsNaN(values)))
    total, count = graph.Where(is_known, values, 0.0), graph.Cast(is_known, to=TensorProto.FLOAT)
    return graph.Div(_window_sum(graph, total, reach), _window_sum(graph, count, reach))


def _window_sum(graph: TranscriptBatch, values: Tensor, reach: int) -> Tensor:
    """In whole numbers, so that no runtime's order of adding can tip a value over a tree's threshold."""
    whole = graph.Cast(graph.Round(graph.Mul(values, 1024.0)), to=TensorProto.INT64)
    running = graph.CumSum(graph.Pad(whole, [0, reach + 1, 0, 0, reach, 0]), 1)
    width = 2 * reach + 1
    sums = graph.Sub(graph.Slice(running, [width], [END], [1]), graph.Slice(running, [0], [-width], [1]))
    return graph.Cast(sums, to=TensorProto.FLOAT)
