"""Whether the prosody bears out the boundaries at each word's start and end.

`measure` gives the raw features of the boundary after each word. The detector's own classifier, fitted out
of fold on its recogniser's boundaries, turns them into the two columns that the CRF sees.
"""

from collections.abc import Mapping

import numpy as np

from cslt import Segment
from detectors.columns import Columns
from prosody import BoundaryModel, find_boundaries
from prosody.features import EXTENDED

RAW = ("from", "to", *EXTENDED)
POSTERIORS = ("boundaries.start", "boundaries.end")


def measure(segment: Segment) -> Columns:
    if not segment.clip:
        return {}
    rows = np.full((len(segment.words), len(RAW)), np.nan)
    for boundary in find_boundaries(segment.clip, [word.text for word in segment.words]):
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
