"""The `cslt` command: its subcommands, and the one line that it ends with when something goes wrong.

Each command has a file, and imports its libraries only when it runs, so that `--help` is instant.
"""

import gc
import os
import signal
import sys
import warnings
from functools import cache
from io import TextIOWrapper

import click

from cslt.app.cli import (
    boundaries,
    build,
    evaluate,
    export,
    fit_simulator,
    flag,
    noise,
    serve,
    simulate,
    train_detector,
    train_translator,
    translate,
)
from cslt.app.cli.output import complain, printable
from cslt.errors import InputError


@click.group(
    commands=[
        translate.translate,
        boundaries.boundaries,
        flag.flag,
        train_detector.train_detector,
        export.export,
        simulate.simulate,
        fit_simulator.fit_simulator,
        noise.noise,
        train_translator.setup_fairseq,
        train_translator.train_translator,
        build.build,
        serve.serve,
        evaluate.evaluate,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="cslt")
def cli() -> None:
    """Speech translation that knows when it misheard."""


def main() -> None:
    warn_once = cache(complain)  # Python forgets what it has shown whenever a library changes the filters
    warnings.showwarning = lambda message, *_, **__: warn_once(f"warning: {message}")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared away
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status: str | int | None
    try:
        status = cli(prog_name="cslt", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # which click takes for the end of a prompt
            raise
        status = 128 + signal.SIGINT
    except SystemExit as ending:
        status = ending.code
    except (InputError, OSError, MemoryError) as error:
        status = _explain(error)
    if isinstance(status, int) and status > 128:
        os._exit(status)  # an ordinary exit would wait for a download on another thread
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing is left to clear away
    gc.freeze()  # or the exit would walk through every table
    sys.exit(status)


def _explain(error: InputError | OSError | MemoryError) -> str | int:
    if isinstance(error, OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again to flush it
        if isinstance(error, BrokenPipeError):
            return 1
        return printable(f"cslt: {error.filename or 'cannot write the output'}: {error.strerror or error}")
    return printable(f"cslt: {error if isinstance(error, InputError) else 'out of memory'}")
