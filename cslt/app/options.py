"""Options that several commands share."""

from pathlib import Path

import click
from click import option

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it says what is wrong, and a batch goes on
COUNT = click.IntRange(min=1)

json_option = option("--json", "as_json", is_flag=True, help="Write JSON.")
ray_option = option("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster, or auto, or local.")
