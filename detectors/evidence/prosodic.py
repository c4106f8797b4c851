"""Whether the prosody bears out the boundaries at each word's start and end.

The source gives the raw features of the boundary after each word. The detector's own classifier, fitted out
of fold on its recogniser's boundaries, turns them into the two columns that the CRF sees.
"""

from collections.abc import Mapping

import numpy as np

from detectors.evidence.analysis import Analysis, Columns, Reads, Source
from detectors.evidence.phonetic import ForcedAlignment
from prosody.boundaries import BoundaryModel, boundaries_between
from prosody.features import EXTENDED

RAW = ("from", "to", *EXTENDED)
POSTERIORS = ("boundaries.start", "boundaries.end")


class Boundaries(Source):
    reads, uses = Reads.SPELLING, (ForcedAlignment,)

    def compute(self, analysis: Analysis) -> Columns:
        if not (clip := analysis.segment.clip):
            return {}
        rows, aligned = np.full((len(analysis.words), len(RAW)), np.nan), analysis[ForcedAlignment]
        for boundary in boundaries_between(clip, aligned or ()):
            rows[boundary.after] = [boundary.start, boundary.end, *boundary.features]
        return dict(zip(RAW, rows.T, strict=True))


def raw_rows(measured: Mapping[str, np.ndarray]) -> np.ndarray:
    """A row of `RAW` for each word, all NaN where no boundary follows it."""
    columns = [measured[f"boundaries.{name}"] for name in RAW] if "boundaries.from" in measured else None
    return np.column_stack(columns) if columns else np.empty((0, len(RAW)))


def with_posteriors(measured: Mapping[str, np.ndarray], model: BoundaryModel) -> dict[str, np.ndarray]:
    """The same evidence, with the posteriors' log odds in place of the raw features."""
    others = {name: values for name, values in measured.items() if not name.startswith("boundaries.")}
    if not len(rows := raw_rows(measured)):
        return others
    at_end = np.where(np.isnan(rows[:, 0]), np.nan, model.log_odds(rows[:, 2:]))
    return others | dict(zip(POSTERIORS, (np.append(np.nan, at_end[:-1]), at_end), strict=True))
