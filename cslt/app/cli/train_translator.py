"""`cslt train-translator`, and `cslt setup-fairseq`, which it needs first."""

from pathlib import Path

import click
from click import argument, option

from cslt.app.cli.options import PATH
from cslt.app.cli.process import requires_extra


@click.command("setup-fairseq")
def setup_fairseq() -> None:
    """Install fairseq in an environment of its own, with micromamba, mamba or conda."""
    from cslt.training.fairseq_environment import set_up

    click.echo(f"fairseq is in {set_up()}")


@click.command("train-translator")
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@option("--out", type=PATH, help="The folder to make. [default: the recipe's name]")
def train_translator(recipe: str, data: tuple[Path, ...], out: Path | None) -> None:
    """Train or fine-tune a translator with fairseq, ready for --translator.

    RECIPE and DATA are as for build; the shipped recipes are en-de and en-ar. Run setup-fairseq once first.
    """
    with requires_extra("train"):
        from cslt.training import translator
        from cslt.training.recipes import DataFolders, Recipe

    settings = Recipe.read(recipe).settings(translator.TranslatorSettings)
    translator.train_translator(settings, DataFolders(data or [Path()]), out or Path(Path(recipe).stem))
