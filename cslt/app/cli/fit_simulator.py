"""`cslt fit-simulator`: learn a recogniser's errors from pairs of reference and hypothesis."""

import sys
from pathlib import Path

import click
from click import argument, option

from cslt._internal.writing import atomic_file, refuse_collisions
from cslt.app.cli.options import PATH
from cslt.app.cli.process import tune_for_text
from cslt.errors import naming
from cslt.formats.tables import read_pairs


@click.command("fit-simulator")
@argument("paths", metavar="PAIRS...", type=PATH, nargs=-1, required=True)
@option("--out", type=PATH, required=True, help="The file to write.")
def fit_simulator(paths: tuple[Path, ...], out: Path) -> None:
    """Learn a recogniser's errors.

    PAIRS are TSV, CSV or JSON Lines with a reference and a hypothesis, NeMo manifests with text and pred_text, or two
    line-aligned files: references, then hypotheses.
    """
    from simulators import Simulator

    refuse_collisions(paths, [out])
    tune_for_text()
    with atomic_file(out) as draft:
        pairs = list(read_pairs(paths))
        with naming(", ".join(map(str, paths))):
            model = Simulator.load().fit(pairs).model
        draft.write_bytes(model.to_bytes())
    facts = model.fitted_on["adapted_to"]
    left_out = f"; {facts['left_out']:,} left out as empty or out of step" if facts["left_out"] else ""
    print(
        f"{out}: {facts['pairs']:,} pairs, with {facts['word_error_rate']:.1%} of words wrong{left_out}",
        file=sys.stderr,
    )
