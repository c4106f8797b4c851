import shutil

import pytest

from cslt._internal import cache
from cslt._internal.cache import cached_map, code_fingerprint, file_stamp


def test_interrupted_work_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path))
    computed = []

    def squares(numbers):
        for number in numbers:
            if len(computed) == 2 and numbers[0] == 1:
                raise KeyboardInterrupt
            computed.append(number)
            yield number**2

    with pytest.raises(KeyboardInterrupt):
        cached_map("squaring", [1, 2, 3, 4], int, squares, made_by="cslt.errors")
    assert cached_map("squaring", [1, 2, 3, 4, 3], int, squares, made_by="cslt.errors") == [1, 4, 9, 16, 9]
    assert computed == [1, 2, 3, 4]


@pytest.fixture
def change(root, tmp_path, monkeypatch):
    """Adds a byte to a file in a copy of the source, which the fingerprints are then of."""
    for package in ("cslt", "prosody", "detectors"):
        shutil.copytree(root / package, tmp_path / package)
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path / "cache"))

    def change(name):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + b"\n")
        code_fingerprint.cache_clear()

    yield change
    code_fingerprint.cache_clear()


@pytest.mark.parametrize(
    ("module", "changed", "is_reused"),
    [
        ("cslt.pipeline", "cslt/pipeline.py", False),
        ("cslt.pipeline", "cslt/recognisers/whisper/words.py", False),  # through a table
        ("cslt.pipeline", "cslt/checkpoints/architectures.py", False),  # through an import in a function
        ("cslt.pipeline", "cslt/weights/silero_vad.onnx", False),
        ("cslt.app.cli.translate", "detectors/evidence/ctc.py", False),
        ("cslt.app.cli.translate", "detectors/weights/default.onnx", False),
        ("detectors.evidence.prosodic", "prosody/features.py", False),
        ("detectors.evidence.prosodic", "detectors/evidence/ctc.py", True),
        ("detectors.training.recognition", "detectors/weights/default.onnx", True),
    ],
)
def test_a_result_is_kept_until_what_made_it_changes(change, module, changed, is_reused):
    assert cached_map("hearing", [1], int, lambda _: ["old"], made_by=module) == ["old"]
    change(changed)
    assert cached_map("hearing", [1], int, lambda _: ["new"], made_by=module) == ["old" if is_reused else "new"]


def test_another_version_of_a_library_computes_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path))
    versions = dict(cache._library_versions())
    assert ("ctranslate2" in versions, "scikit-learn" in versions, "ruff" in versions) == (True, True, False)
    assert cached_map("hearing", [1], int, lambda _: ["old"], made_by="cslt.errors") == ["old"]
    monkeypatch.setattr(cache, "_library_versions", (versions | {"ctranslate2": "0"}).items)
    assert cached_map("hearing", [1], int, lambda _: ["new"], made_by="cslt.errors") == ["new"]


def test_a_folders_stamp_changes_with_a_file_in_it(tmp_path):
    (tmp_path / "model.bin").write_text("old")
    before = file_stamp(tmp_path)
    (tmp_path / "model.bin").write_text("newer")
    assert file_stamp(tmp_path) != before
