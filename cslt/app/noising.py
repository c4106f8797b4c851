"""`cslt noise`: choose where the work runs, and say what it came to."""

import sys
from functools import partial

from cslt._internal.executor import PROCESSES, worker_map
from cslt.app.extras import requires_extra
from cslt.memory import collect_seldom
from simulators import Simulator
from simulators.noise.bitext import BlockMapper, Files, noise_corpus
from simulators.noise.lines import Noise


def add_noise(
    files: Files, simulator: Simulator, noise: Noise, copies: int, keep_clean: bool, jobs: int | None, ray: str | None
) -> None:
    collect_seldom()
    epochs = [*([None] if keep_clean else []), *range(copies)]
    report = noise_corpus(files, simulator, noise, epochs, _spread(jobs or PROCESSES, ray))
    reached = f"word error rate {report.wer:.1%} over {report.words:,} words"
    print(f"cslt: wrote {report.lines:,} lines; {reached}", file=sys.stderr)


def _spread(jobs: int, ray: str | None) -> BlockMapper:
    if not ray:
        return partial(worker_map, workers=jobs)
    with requires_extra("ray"):
        from cslt._internal.cluster import ray_map

    return partial(ray_map, ray)
