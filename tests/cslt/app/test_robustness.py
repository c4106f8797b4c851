import json
import subprocess
import sys
from random import Random

import jiwer
import pytest

from cslt.app.robustness import Experiment, ExperimentSettings, random_noise
from cslt.training.recipes import DataFolders, Recipe

TABLE = """reference\thypothesis\tde
The house is very old and small.\tthe mouse is very cold and small\tDas Haus ist sehr alt und klein.
Where is the water for the children?\twhere is the daughter for the children\tWo ist das Wasser für die Kinder?
"""


def test_a_translators_scores_are_those_of_sacrebleus_own_command(cslt, pipeline, tmp_path):
    (tmp_path / "a.tsv").write_text(TABLE, "utf-8")
    result = cslt("evaluate", "translator", "a.tsv", "--translator", "google-t5/t5-small", "--json", cwd=tmp_path)
    recognised = json.loads(result.stdout)["a.tsv, recognised"]

    _, heard, german = zip(*(row.split("\t") for row in TABLE.splitlines()[1:]), strict=True)
    (tmp_path / "de").write_text("\n".join(german), "utf-8")
    output = "\n".join(" ".join(word.text for word in each) for each in pipeline.translator.translate_batch(heard))
    command = [sys.executable, "-m", "sacrebleu", tmp_path / "de", "-m", "bleu", "chrf", "--score-only", "-w", "3"]
    expected = json.loads(subprocess.check_output(command, input=output.encode()))
    assert [own["google-t5/t5-small"] for own in recognised["scores"].values()] == pytest.approx(expected, abs=0.001)
    assert recognised["wer"] == 3 / 14


def test_random_noise_has_the_rate_asked_for(sentences):
    words = " ".join(sentences).split()
    noisy = [random_noise(text, 0.2, words, Random(line)) for line, text in enumerate(sentences)]
    assert jiwer.wer(sentences, noisy) == pytest.approx(0.2, abs=0.015)


def test_the_experiments_arms_differ_only_in_their_errors(sentences, tmp_path):
    (tmp_path / "tatoeba.tsv").write_text("en\tde\n" + "".join(f"{text}\tSatz\n" for text in sentences))
    (tmp_path / "base.toml").write_text('based_on = "en-de"\ntrain = [{ table = "tatoeba.tsv" }]')
    settings = Recipe.read("robustness").settings(ExperimentSettings)
    settings = settings.model_copy(update={"translator": str(tmp_path / "base.toml"), "adapt_to": []})
    copies = Experiment(settings, DataFolders([tmp_path]), tmp_path).copies()
    styled, *noisy = ([copies[arm](*row) for row in enumerate(sentences)] for arm in ("styled", "random", "simulated"))
    assert styled[0] == "the welder found the copper pipe yesterday"
    assert [jiwer.wer(styled, each) for each in noisy] == pytest.approx([settings.wer] * 2, abs=0.015)
