"""`cslt build`: hand a recipe to whatever makes its kind of model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.writing import replacing

BUILDERS = {"detector": "detectors.training"}


def build_recipe(name: str, folders: Sequence[Path], out: Path) -> None:
    with needing_extra("train"), replacing(out) as draft:
        from cslt.recipes import DataFolders, Recipe

        recipe = Recipe.read(name)
        if recipe.makes not in BUILDERS:
            raise InputError(f"{recipe.path}: `makes` should be one of {', '.join(BUILDERS)}")
        draft.write_bytes(import_module(BUILDERS[recipe.makes]).build(recipe, DataFolders(folders)))


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}: in a clone of cslt, run pip install ".[{extra}]"') from error
