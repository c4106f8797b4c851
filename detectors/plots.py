"""ROC and calibration curves, side by side."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import roc_curve

from detectors.evaluation import Outcomes
from detectors.metrics import FALSE_ALARMS, reliability

GUIDE = {"color": "0.7", "linestyle": ":", "zorder": 0}


def plot_curves(curves: Mapping[str, Outcomes], path: Path) -> None:
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    roc, calibration = figure.subplots(1, 2)
    for name, outcomes in curves.items():
        false_alarms, detections, _ = roc_curve(outcomes.wrong, outcomes.predicted)
        roc.plot(false_alarms, detections, label=name)
        promised, real, _ = reliability(outcomes.wrong, outcomes.predicted).T
        calibration.plot(promised, real, marker="o", markersize=4)
    roc.axvline(FALSE_ALARMS, **GUIDE)
    roc.set(title="Detection", xlabel="correct words flagged", ylabel="errors detected", xlim=(0, 0.3), ylim=(0, 1))
    roc.legend(loc="lower right", frameon=False)
    calibration.plot([0, 1], [0, 1], **GUIDE)
    calibration.set(
        title="Calibration", xlabel="predicted chance of error", ylabel="share really wrong", xlim=(0, 1), ylim=(0, 1)
    )
    for axes in (roc, calibration):
        axes.spines[["top", "right"]].set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.savefig(path, dpi=110)
