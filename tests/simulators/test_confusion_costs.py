import json

import pytest

from cslt import InputError
from cslt.training.recipes import DataFolders, Recipe
from simulators.confusions import DELETION_OFFSET, INSERTION_OFFSET
from simulators.simulator import SHIPPED
from simulators.training.confusion_costs import CostSettings, build


def search(folder, pairs):
    (folder / "a.tsv").write_text("ref\thyp\n" + "".join(f"{said}\t{heard}\n" for said, heard in pairs))
    (folder / "a.toml").write_text(
        'groups = [{ pairs = ["a.tsv"] }]\ndeletion_offsets = [40, -3]\ninsertion_offsets = [40]'
    )
    return json.loads(build(Recipe.read(folder / "a.toml"), DataFolders([folder])))


def test_the_search_finds_that_deletions_should_be_cheap_for_a_recogniser_that_loses_phones(tmp_path):
    clipped = {"planet": "plan", "market": "mark", "carpet": "car", "window": "win", "captain": "cap", "pencil": "pen"}
    clipped |= {
        "monkey": "monk",
        "handle": "hand",
        "ticket": "tick",
        "doctor": "dock",
        "napkin": "nap",
        "artist": "art",
    }
    record = search(tmp_path, [(f"we saw {said} today", f"we saw {heard} today") for said, heard in clipped.items()])
    recall = {(row["deletion"], row["insertion"]): row["recall"] for row in record["grid"]}
    assert (record["best"]["deletion"], record["best"]["insertion"]) == (-3, 40)
    assert recall[-3, 40] > recall[DELETION_OFFSET, INSERTION_OFFSET] >= recall[40, 40] == 0
    assert (record["fitted_on"]["matrix_sentences"], record["fitted_on"]["errors"]) == (6, 6)


def test_pairs_without_substitutions_are_refused(tmp_path):
    with pytest.raises(InputError, match="no substitution errors"):
        search(tmp_path, [("a cat", "a cat"), ("the dog", "dog")])


def test_the_shipped_record_is_of_its_recipe_and_of_the_offsets_in_use():
    record = json.loads(SHIPPED.with_name("confusion_costs.json").read_bytes())
    assert (record["in_use"]["deletion"], record["in_use"]["insertion"]) == (DELETION_OFFSET, INSERTION_OFFSET)
    assert CostSettings(**record["fitted_on"]["recipe"]) == Recipe.read("confusion-costs").settings(CostSettings)
