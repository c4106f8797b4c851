"""As a stranger installs it: into an empty environment, away from the checkout, with no model downloaded."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree, committed. A file that git ignores is missing here, as it would be for a stranger."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run(*git, "init", folder)
    run(*git, f"--work-tree={root}", "add", "--all", cwd=folder)
    run(*git, "commit", "--message=all", cwd=folder)
    run(*git, "reset", "--hard", cwd=folder)
    return folder


@pytest.fixture
def wheel(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", repository)
    [path] = (tmp_path / "dist").iterdir()
    return path


@pytest.fixture
def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_translating_flagging_and_noise_run_with_no_extra(request, root, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    caches = {"HF_HUB_CACHE": str(tmp_path / "hub"), "CSLT_CACHE": str(tmp_path / "cache")}
    away = {"cwd": shutil.copytree(root / "examples", tmp_path / "work"), "env": inherited | caches}
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", request.getfixturevalue(source), **away)
    cslt = tmp_path / "venv/bin/cslt"

    assert "Wunde" in json.loads(run(cslt, "translate", "question.wav", "--json", **away))["translation"]
    assert "decay]" in run(cslt, "flag", "question.json", **away)
    run(cslt, "noise", "train.en", "train.de", "--out", "noisy", "--wer", "0.3", **away)
    clean, noisy = ((away["cwd"] / name).read_text().splitlines() for name in ("train.en", "noisy.en"))
    assert len(noisy) == len(clean)
    assert noisy != clean

    if source == "wheel":
        [line] = subprocess.run([cslt, "serve"], capture_output=True, check=False, **away).stderr.decode().splitlines()
        run(*shlex.split(line.partition("install it with: ")[2]), **away)
        run(tmp_path / "venv/bin/python", "-c", "import cslt.app.server", **away)
    for large in ("venv", "hub", "cache"):
        shutil.rmtree(tmp_path / large)
