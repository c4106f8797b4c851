"""The commands that train and score translators."""

from pathlib import Path

import click
from click import argument, option

from cslt.app.commands.options import COUNT, PATH, json_option
from cslt.app.extras import requires_extra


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
    from cslt.app.building import build_translator

    build_translator(recipe, data or [Path()], out or Path(Path(recipe).stem))


@click.command("translator")
@argument("table", type=PATH)
@option(
    "--translator", "names", metavar="NAME", multiple=True, required=True, help="Repeat it to compare with the first."
)
@option("--to", default="de", metavar="CODE", show_default=True, help="The target language, and its column.")
@option("--speak", is_flag=True, help="Have synthetic voices say the sentences in noise, and Whisper recognise them.")
@option("--spoken", is_flag=True, help="Give recognised text in lower case without punctuation, numbers in words.")
@option("--every", type=COUNT, default=1, help="Take only each nth row.")
@json_option
def evaluate_translator(
    table: Path, names: tuple[str, ...], to: str, speak: bool, spoken: bool, every: int, as_json: bool
) -> None:
    """Score translators on clean and on recognised text.

    TABLE has a column en or reference, one for the target language, and may have a recogniser's hypothesis.
    """
    with requires_extra("train,speak" if speak else "train"):
        from cslt.app.comparing import of_translators, report

        report(of_translators(names, table, to, speak, spoken, every), as_json)


@click.command("robustness")
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@option("--out", type=PATH, required=True, help="The folder for its translators and their training text.")
@json_option
def evaluate_robustness(recipe: str, data: tuple[Path, ...], out: Path, as_json: bool) -> None:
    """Train translators with and without noise, and compare them.

    RECIPE and DATA are as for build; the shipped recipe is robustness. Interrupted work resumes.
    """
    with requires_extra("train,speak"):
        from cslt.app.comparing import of_recipe, report

        report(of_recipe(recipe, data or [Path()], out), as_json)
