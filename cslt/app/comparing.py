"""`cslt evaluate translator` and `cslt evaluate robustness`: print translators' scores side by side."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from cslt.app.robustness import Experiment, ExperimentSettings
from cslt.app.translator_scoring import TestSet, compare
from cslt.training.recipes import DataFolders, Recipe
from cslt.translators.neural import NeuralTranslator

Comparison: TypeAlias = dict[str, dict[str, Any]]  # by test


def of_translators(names: Sequence[str], table: Path, to: str, speak: bool, spoken: bool, every: int) -> Comparison:
    translators = {name: NeuralTranslator(name, to) for name in names}
    return dict(_compared(table.name, TestSet.read([(table, every)], to, speak, spoken), translators))


def of_recipe(name: str, folders: Sequence[Path], out: Path) -> Comparison:
    experiment = Experiment(Recipe.read(name).settings(ExperimentSettings), DataFolders(folders), out)
    tests = experiment.tests()  # before any training
    translators = dict(experiment.translators())
    return {title: result for name, test in tests.items() for title, result in _compared(name, test, translators)}


def report(comparison: Comparison, as_json: bool) -> None:
    if as_json:
        print(json.dumps(comparison))
        return
    for title, result in comparison.items():
        rate = f", {result['wer']:.1%} of words wrong" if "wer" in result else ""
        print(f"{title}: {result['sentences']:,} sentences{rate}")
        width = max(map(len, result["scores"]["BLEU"]))
        for name, p_values in result["p_values"]["BLEU"].items():
            scores = "   ".join(f"{metric} {own[name]:5.2f}" for metric, own in result["scores"].items())
            against = ", ".join(f"{p:.3f} against {other}" for other, p in p_values.items())
            print(f"  {name:<{width}}   {scores}{f'   BLEU p = {against}' if against else ''}")
    print(*(f"{metric} {signature}" for metric, signature in result["signatures"].items()), sep="\n")


def _compared(
    name: str, test: TestSet, translators: Mapping[str, NeuralTranslator]
) -> Iterator[tuple[str, dict[str, Any]]]:
    size = {"sentences": len(test.clean)}
    yield f"{name}, clean", size | compare(translators, test.clean, test.references)._asdict()
    if test.recognised:
        scores = compare(translators, test.recognised, test.references)._asdict()
        yield f"{name}, recognised", size | {"wer": test.word_error_rate()} | scores
