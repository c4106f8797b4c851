"""`cslt train-detector`: train on whichever kind of data was given, and say what it gained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click import argument, option

from cslt._internal.writing import atomic_file, refuse_collisions
from cslt.app.cli.options import PATH
from cslt.app.cli.process import requires_extra, tune_for_speech, tune_for_text
from cslt.errors import InputError

FEW_ERRORS = 2000  # with 500, a detector barely beat Kaldi's own confidence


@click.command("train-detector")
@argument("data", type=PATH, nargs=-1, required=True)
@option("--out", type=PATH, required=True, help="The ONNX file to write.")
@option("--recogniser", metavar="NAME", help="For audio, as for translate. [default: openai/whisper-base.en]")
def train_detector(data: tuple[Path, ...], out: Path, recogniser: str | None) -> None:
    """Train a detector on your own data.

    DATA is transcripts with references: JSON Lines with reference and words, CTM with STM, or vendors' files beside
    text files. Or it is audio with references: a NeMo manifest, a Kaldi folder or a Common Voice TSV. Interrupted
    work resumes.
    """
    with requires_extra("train"):
        from detectors.model import Model
        from detectors.training.fitting import TooLittleDataError

    refuse_collisions(data, [out])
    with atomic_file(out) as draft:
        try:
            model = _trained(data, recogniser)
        except TooLittleDataError as error:
            raise InputError(f"{', '.join(map(str, data[:3]))}: {error}") from error
        draft.write_bytes(model)
    print(f"Wrote {out}.", *_report(Model(model, str(out)).card.fitted_on), sep="\n")


def _trained(data: Sequence[Path], recogniser: str | None) -> bytes:
    from cslt.formats.corpora import lists_recordings
    from cslt.formats.references import read_with_references
    from cslt.training.recipes import DataFolders, Recipe
    from detectors.training.self_contained import train_on_transcripts
    from detectors.training.settings import CorpusSettings, DetectorSettings

    transcripts = [path for path in data if not lists_recordings(path)]
    if transcripts and (recogniser or len(transcripts) < len(data)):
        raise InputError(f"{transcripts[0]}: it holds transcripts, which go with neither recordings nor --recogniser")
    if transcripts:
        tune_for_text()
        return train_on_transcripts(list(read_with_references(transcripts)))
    tune_for_speech()
    from detectors.training.speech import train_on_corpora

    settings = Recipe.read("detector").settings(DetectorSettings)
    corpora = [CorpusSettings(manifest=str(path)) for path in data]
    changes = {"corpora": corpora, "recogniser": recogniser or settings.recogniser, "ablation": None, "folds": 3}
    return train_on_corpora(settings.model_copy(update=changes), DataFolders([Path()]))


def _report(facts: dict[str, Any]) -> list[str]:
    scores = facts["held_out"]
    lines = [
        f"Of {facts['words']:,} words, {facts['misheard']:,} were misheard. On the data held out in turn:",
        f"  {'':<30}{'errors found at 10% false alarms':>34}{'nce':>8}{'ece':>8}",
    ]
    for key, name in (("confidence", "the recogniser's confidence"), ("p_error", "this detector")):
        if own := scores.get(key):
            lines.append(f"  {name:<30}{own['detected']:>34.1%}{own['nce']:>8.3f}{own['ece']:>8.3f}")
    if missed := 1 - scores.get("confidence", {}).get("detected", 1):
        ratio = (1 - scores["p_error"]["detected"]) / missed
        lines.append(
            f"It misses {abs(1 - ratio):.0%} {'fewer' if ratio < 1 else 'more'} errors than the confidence does."
        )
    if facts.get("speakers_are_split"):
        lines.append("There are too few speakers to hold out whole ones, so expect less on new speakers.")
    if facts["misheard"] < FEW_ERRORS:
        lines.append(f"These data are few: under {FEW_ERRORS:,} misheard words, a shipped detector may well do better.")
    return lines
