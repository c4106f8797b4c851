import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def serving(*options, token=""):
    """Its address. Past its first line, a server must have logged nothing."""
    command = [sys.executable, "-m", "cslt", "serve", "--port", "0", *options]
    environment = os.environ | {"CSLT_TOKEN": token}
    with subprocess.Popen(command, stdout=-1, stderr=subprocess.STDOUT, text=True, env=environment) as process:
        try:
            yield next(match[0] for line in process.stdout if (match := re.search(r"http://127\S+", line)))
        finally:
            process.terminate()
        assert process.stdout.read() == ""


@pytest.fixture(scope="session")
def server():
    with serving("--to", "de", "--to", "fr") as address:
        yield address


@pytest.fixture(scope="session")
def strict_server():
    """With a token, and no queue."""
    with serving("--queue", "0", token="sixteen-letters!") as address:
        yield address
