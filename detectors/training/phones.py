"""Measure the phones of force-aligned references."""

from dataclasses import asdict

from cslt.audio.phone_norms import KIND, PhoneNorms
from cslt.model_file import ModelFile
from cslt.recipes import DataFolders, Recipe, Settings
from detectors.training.recipe import CorpusSettings
from detectors.training.references import align_references


class PhoneSettings(Settings):
    corpora: list[CorpusSettings]


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(PhoneSettings)
    aligned = align_references([take for corpus in settings.corpora for take in corpus.takes(data)])
    phones = [phone for words in aligned for word in words or () for phone in word]
    fitted_on = {
        "recipe": settings.model_dump(),
        "phones": len(phones),
        "clips": len(aligned),
        "failed": aligned.count(None),
    }
    return ModelFile(KIND, asdict(PhoneNorms.fit(phones)), {"fitted_on": fitted_on}).to_bytes()
