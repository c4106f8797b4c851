"""The manual's `python` and `sh` blocks are run. A `shell` block needs a corpus, a microphone or an install, so its
commands are only parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import cslt
import detectors
import prosody
import simulators
from cslt.app.cli import cli

ROOT = Path(__file__).parent.parent
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page, text in PAGES.items()
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
        if not code.startswith("curl")  # the server's tests run those
    ]


def commands(group=cli):
    for command in group.commands.values():
        yield from commands(command) if isinstance(command, click.Group) else [command]


@pytest.fixture
def run_in_a_clone(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return lambda *command: subprocess.check_output(command, cwd=tmp_path, env=os.environ | path, encoding="utf-8")


@pytest.mark.parametrize("code", blocks("python"))
def test_the_python_example_runs_and_shows_its_sentence(run_in_a_clone, code):
    assert re.search("torn|sail", run_in_a_clone(sys.executable, "-c", code))


@pytest.mark.parametrize("code", blocks("sh"))
def test_the_commands_run_and_make_the_files_that_they_name(run_in_a_clone, tmp_path, code):
    assert run_in_a_clone("bash", "-e", "-o", "pipefail", "-c", code) or "--out" in code
    for name in re.findall(r"(?:--out|>) (\S+)", code):
        assert any(path.stat().st_size for path in tmp_path.glob(f"{name}*"))


@pytest.mark.parametrize("code", blocks("console"))
def test_the_output_is_as_shown(run_in_a_clone, code):
    """But for the figures, the alternatives and a garble's translation, which differ among processors."""
    command, *shown = code.splitlines()
    printed = run_in_a_clone("bash", "-c", command.removeprefix("$ ")).strip().splitlines()
    unsteady = r"\d.*|(?<=Haben Sie ).*"
    assert [re.sub(unsteady, "", line) for line in printed] == [re.sub(unsteady, "", line) for line in shown]


def test_every_other_command_parses():
    lines = [line for block in blocks("shell") for line in re.findall(r"(?m)(?:^|\| )cslt (.*)", block.values[0])]
    assert lines
    for line in lines:
        command, arguments = cli, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)


def test_every_command_option_and_public_name_is_in_the_manual():
    manual, reference = "".join(PAGES.values()), PAGES[ROOT / "docs/reference.md"]
    options = {name for command in commands() for each in command.params for name in each.opts if name[0] == "-"}
    names = [name for package in (cslt, detectors, prosody, simulators) for name in package.__all__]
    assert [option for option in options if not re.search(rf"{option}\b", manual)] == []
    assert [name for name in [*names, *(command.name for command in commands())] if name not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
