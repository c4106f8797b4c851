"""ROC and calibration curves, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import roc_curve

from detectors.evaluation.detection import Outcomes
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


def plot_recovery(shares: Sequence[float], curves: Mapping[str, Sequence[float]], path: Path) -> None:
    figure = Figure(figsize=(5.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(shares, curve, label=f"chosen by {name}")
    axes.set(xlabel="turns with a question", ylabel="lost chrF that comes back", xlim=(0, max(shares)), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.0%}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)
