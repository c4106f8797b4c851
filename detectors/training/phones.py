"""Measure the phones of force-aligned references."""

from dataclasses import asdict

from cslt._internal.model_file import ModelFile
from cslt.phonetics.forced_alignment import KIND, PhoneNorms
from cslt.training.recipes import DataFolders, Recipe, Settings
from detectors.training.references import align_references
from detectors.training.settings import CorpusSettings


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
