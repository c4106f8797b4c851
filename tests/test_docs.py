import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_python_example_runs_and_shows_its_sentence(name):
    assert re.search("torn|sail", subprocess.check_output([sys.executable, "-c", EXAMPLES[name]], cwd=ROOT, text=True))
