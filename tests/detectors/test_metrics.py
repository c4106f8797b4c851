import re
import subprocess

import numpy as np
import pytest

from cslt.text.alignment import find_errors
from detectors import metrics


def test_nce_agrees_with_sclite(debian, tmp_path):
    sclite = debian("sctk", "/usr/lib/sctk/bin/sclite")
    random = np.random.default_rng(0)
    said = [f"w{first}{second}" for first in "abcdefghijklmnop" for second in "abcdefghijklmnop"]
    p_error = random.uniform(0.01, 0.6, len(said)).round(3)
    heard = [word + "x" * int(random.random() < p) for word, p in zip(said, p_error, strict=True)]
    (tmp_path / "ref.stm").write_text(f"talk A speaker 0 {len(said)} {' '.join(said)}\n")
    (tmp_path / "hyp.ctm").write_text(
        "".join(f"talk A {n} 0.5 {word} {1 - p_error[n]:.3f}\n" for n, word in enumerate(heard))
    )
    command = [sclite, "-r", "ref.stm", "stm", "-h", "hyp.ctm", "ctm", "-o", "sum", "stdout"]
    [theirs] = re.findall(r"Sum/Avg.*\| *(\S+) *\|", subprocess.check_output(command, cwd=tmp_path, text=True))
    assert metrics.nce(np.array(find_errors(" ".join(said), heard).wrong), p_error) == pytest.approx(
        float(theirs), abs=0.001
    )


def test_figures_worked_by_hand():
    wrong = np.array([False] * 10 + [True] * 4)
    p_error = np.array([0.05] * 8 + [0.45, 0.85] + [0.05, 0.95, 0.95, 0.95])
    assert metrics.detected(wrong, p_error) == 0.75
    assert metrics.ece(wrong, p_error) == pytest.approx((0.55 + 0.45 + 0.85 + 0.15) / 14)
    assert metrics.missed_ratio(wrong, p_error, confidence=np.full(14, 0.5)) == pytest.approx(0.25 / 0.9)
    flagged = p_error > 0.4
    assert [f(wrong, flagged) for f in (metrics.precision, metrics.recall, metrics.false_alarms)] == [0.6, 0.75, 0.2]


def test_more_words_from_the_same_speakers_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    wrong, flagged, speakers = random.random(200) < 0.3, random.random(200) < 0.5, np.arange(200) % 20
    once = metrics.over_speakers(metrics.recall, speakers, wrong, flagged)
    assert once.low < once.value < once.high
    assert metrics.over_speakers(
        metrics.recall, *(np.tile(each, 5) for each in (speakers, wrong, flagged))
    ) == pytest.approx(once)
