import gzip

import pytest

from cslt import InputError
from cslt.formats.corpora import Recording, read_manifest
from cslt.values import Excerpt

CLEAN = """{"audio_filepath": "clips/é 1.wav", "duration": 3}
{"id": 7, "audio_filepath": "b.wav", "offset": 1, "duration": 2}
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.jsonl", CLEAN.encode()),
        ("m.jsonl", CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("m.json", CLEAN.strip().encode()),
        ("m.jsonl.gz", gzip.compress(CLEAN.encode())),
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(read_manifest(tmp_path / name)) == [
        Recording("é 1", tmp_path / "clips/é 1.wav"),
        Recording(7, Excerpt(tmp_path / "b.wav", 1, 2)),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{oops", "not JSON"),
        (b"[1]", "expected one JSON object"),
        (b'{"id": "a"}', 'no "audio_filepath"'),
        (b'{"audio_filepath": "a", "offset": -1}', '"offset" should be a number'),
        ('{"audio_filepath": "é"}'.encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "m.jsonl").write_bytes(CLEAN.encode() + line)
    with pytest.raises(InputError, match=f"m.jsonl, line 3: {cause}"):
        list(read_manifest(tmp_path / "m.jsonl"))
