"""`cslt build`: hand a recipe to whatever makes its kind of model."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from cslt._internal.writing import atomic_file
from cslt.app.extras import requires_extra
from cslt.errors import InputError

BUILDERS = {
    "boundaries": "detectors.training.boundaries:build",
    "detector": "detectors.training.speech:build",
    "general-detector": "detectors.training.general:build",
    "entities": "detectors.training.tagging:build_entities",
    "g2p": "cslt.training.g2p:build",
    "phones": "detectors.training.phones:build",
    "simulator": "simulators.training.from_scratch:build",
    "tagger": "detectors.training.tagging:build_tagger",
    "translation-confidence": "detectors.training.translation_confidence:build",
}
NEEDING_PYTORCH = {"entities", "simulator", "tagger"}


def build_recipe(name: str, folders: Sequence[Path], out: Path) -> None:
    with requires_extra("train"), atomic_file(out) as draft:
        from cslt.training.recipes import DataFolders, Recipe

        recipe = Recipe.read(name)
        if recipe.makes not in BUILDERS:
            raise InputError(f"{recipe.path}: `makes` should be one of {', '.join(BUILDERS)}")
        with requires_extra("teach" if recipe.makes in NEEDING_PYTORCH else "train"):
            draft.write_bytes(resolve_name(BUILDERS[recipe.makes])(recipe, DataFolders(folders)))


def build_translator(name: str, folders: Sequence[Path], out: Path) -> None:
    with requires_extra("train"):
        from cslt.training.recipes import DataFolders, Recipe
        from cslt.training.translator import TranslatorSettings, train_translator

    train_translator(Recipe.read(name).settings(TranslatorSettings), DataFolders(folders), out)
