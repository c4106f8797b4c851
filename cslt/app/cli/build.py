"""`cslt build`: hand a recipe to whatever makes its kind of model."""

from pathlib import Path
from pkgutil import resolve_name

import click
from click import argument, option

from cslt._internal.writing import atomic_file
from cslt.app.cli.options import PATH
from cslt.app.cli.process import requires_extra, tune_for_speech
from cslt.errors import InputError

BUILDERS = {
    "boundaries": "detectors.training.phonetic_models:build_boundaries",
    "confusion-costs": "simulators.training.confusion_costs:build",
    "detector": "detectors.training.speech:build",
    "dialogue": "detectors.training.dialogue:build",
    "general-detector": "detectors.training.self_contained:build_general",
    "entities": "detectors.training.maxent_models:build_entities",
    "g2p": "cslt.training.g2p:build",
    "phones": "detectors.training.phonetic_models:build_phones",
    "simulator": "simulators.training.from_scratch:build",
    "tagger": "detectors.training.maxent_models:build_tagger",
    "translation-confidence": "detectors.training.maxent_models:build_translation_confidence",
}
NEEDING_PYTORCH = {"entities", "simulator", "tagger"}


@click.command()
@argument("name", metavar="RECIPE")
@argument("data", type=PATH, nargs=-1)
@option("--out", type=PATH, required=True, help="The file to write.")
def build(name: str, data: tuple[Path, ...], out: Path) -> None:
    """Make a model from a recipe.

    RECIPE is a TOML file or a shipped recipe's name, such as detector. Its corpora are looked for in the DATA
    folders. Interrupted work resumes.
    """
    tune_for_speech()
    with requires_extra("train"), atomic_file(out) as draft:
        from cslt.training.recipes import DataFolders, Recipe

        recipe = Recipe.read(name)
        if recipe.makes not in BUILDERS:
            raise InputError(f"{recipe.path}: `makes` should be one of {', '.join(BUILDERS)}")
        with requires_extra("teach" if recipe.makes in NEEDING_PYTORCH else "train"):
            draft.write_bytes(resolve_name(BUILDERS[recipe.makes])(recipe, DataFolders(data or [Path()])))
