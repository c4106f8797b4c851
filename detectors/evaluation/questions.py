"""How much of what recognition errors cost a translation comes back, when a simulated speaker answers questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from rapidfuzz.distance import Levenshtein
from sacrebleu import CHRF

from cslt.glossary import Glossary
from cslt.text.alignment import differences, find_errors
from cslt.text.tokens import plain, run_together, tokenise_transcript, tokenise_words
from cslt.training.recipes import DataFolders
from cslt.values import text_of
from detectors import Flags
from detectors.alternatives import AlternativeSearch
from detectors.dialogue.answers import spliced, typed
from detectors.dialogue.questions import Doubt, Translate, default_worth_asking, greatest_doubt, part_to_ask
from detectors.model import Model
from detectors.training.dialogue import FlaggedTurn, flagged_turns
from detectors.training.settings import CorpusSettings
from detectors.training.utterances import (
    TrainingUtterance,
)

SHARES = np.linspace(0, 0.5, 21)  # of the turns


class Recovery(NamedTuple):
    turns: int
    chrf: float  # of the uncorrected translations, against those of the references
    offered: float  # the share of flagged errors whose right words are in an alternative
    shares: list[float]  # of the turns asked about; the first is what the default threshold gives
    recovered: dict[str, list[float]]  # the share of the lost chrF, for each of those and each way of choosing

    def plot(self, path: Path) -> None:
        figure = Figure(figsize=(5.5, 3.8), layout="constrained")
        axes = figure.subplots()
        for name, curve in self.recovered.items():
            axes.plot(self.shares[1:], curve[1:], label=f"chosen by {name}")
        axes.set(
            xlabel="turns with a question", ylabel="lost chrF that comes back", xlim=(0, SHARES[-1]), ylim=(0, None)
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:.0%}")
        axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(path, dpi=120)


def evaluate_questions(model: Model, corpus: CorpusSettings, data: DataFolders) -> Recovery:
    (turns, translate), search = flagged_turns(model, corpus, data), AlternativeSearch()
    return recovery([(turn, search.fill_in(turn.words, flags)) for turn, flags in turns], translate)


def recovery(turns: Sequence[FlaggedTurn], translate: Translate) -> Recovery:
    chrf = CHRF(references=[translate([turn.reference for turn, _ in turns])])
    as_heard = translate([flags.text for _, flags in turns])
    before = chrf.corpus_score(as_heard, None).score
    ours = [greatest_doubt(turn.words, flags, translate, Glossary()) for turn, flags in turns]
    worth_asking = default_worth_asking()
    shares = [float(np.mean([bool(doubt and doubt.worth >= worth_asking) for doubt in ours])), *SHARES.tolist()]

    def recovered(doubts: Sequence[Doubt | None]) -> list[float]:
        order = sorted((-doubt.worth, index, doubt.positions) for index, doubt in enumerate(doubts) if doubt)
        asked = order[: round(max(shares) * len(turns))]
        answers = translate([answered(turns[index][0], part) for _, index, part in asked])
        results = []
        for share in shares:
            changed = {
                index: text for (_, index, _), text in zip(asked[: round(share * len(turns))], answers, strict=False)
            }
            after = chrf.corpus_score([changed.get(index, text) for index, text in enumerate(as_heard)], None).score
            results.append((after - before) / max(100 - before, 1e-9))
        return results

    curves = {"cslt": recovered(ours), "confidence": recovered([_least_confident(turn) for turn, _ in turns])}
    offered = [is_offered for turn in turns for is_offered in _offers(*turn)]
    return Recovery(len(turns), before, sum(offered) / max(len(offered), 1), shares, curves)


def answered(turn: TrainingUtterance, part: range) -> str:
    """The turn, once the speaker has corrected this part and nothing else."""
    texts = [word.text for word in turn.words]
    wrong, dropped = find_errors(turn.reference, texts)
    if not any([*wrong[part.start : part.stop], *dropped[part.start + 1 : part.stop]]):
        return " ".join(texts)
    # Letters are aligned, since an error seldom keeps the spaces where they were.
    written = turn.reference.split()
    said, heard = ([run_together(word) for word in words] for words in (written, texts))
    blocks = Levenshtein.opcodes("".join(said), "".join(heard))
    anchors = np.array([(0, 0), *((block.dest_end, block.src_end) for block in blocks)])
    said_bounds, heard_bounds = (np.cumsum([0, *map(len, words)]) for words in (said, heard))
    places = np.interp(heard_bounds[[part.start, part.stop]], anchors[:, 0], anchors[:, 1])
    start, stop = (np.abs(said_bounds - place).argmin() for place in places)
    return text_of(spliced(turn.words, part, typed(" ".join(written[start:stop]))))


def _least_confident(turn: TrainingUtterance) -> Doubt:
    """The baseline asks about as many words as it may, around the one that the recogniser is least sure of."""
    doubts = [1.000001 - (1 if word.confidence is None else word.confidence) for word in turn.words]
    worst = int(np.argmax(doubts))
    return Doubt(doubts[worst], part_to_ask(doubts, range(worst, worst + 1), worth_including=0))


def _offers(turn: TrainingUtterance, flags: Flags) -> list[bool]:
    """For each real error that a span touches, whether an alternative has the right words, or lacks added ones."""
    said, (heard, owners) = tokenise_transcript(turn.reference), tokenise_words(word.text for word in turn.words)
    offers = []
    for in_said, in_heard in differences(said, heard):
        if spans := [s for s in flags.spans if any(s.first <= owners[place] <= s.last for place in in_heard)]:
            right, wrong = (
                f" {' '.join(side[i] for i in part)} " for side, part in ((said, in_said), (heard, in_heard))
            )
            readings = [f" {plain(text)} " for span in spans for text in span.alternatives]
            offers.append(any(right in reading if in_said else wrong not in reading for reading in readings))
    return offers
