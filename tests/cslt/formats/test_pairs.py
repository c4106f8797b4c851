import gzip

import pytest

from cslt import InputError
from cslt.formats.tables import read_pairs

PAIRS = [('"Go," he said.', "go he sad"), ("Café, please", "")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'id\treference\thypothesis\n1\t"Go," he said.\tgo he sad\n2\tCafé, please\t\n'),
        ("a b.TSV.gz", '\ufeffHypothesis\tReference\r\ngo he sad\t"Go," he said.\r\n\t\r\n\r\n\tCafé, please'),
        ("a.csv", 'ref,hyp\n"""Go,"" he said.",go he sad\n,\n"Café, please",\n'),
        ("é.csv", '"Reference";"Hypothesis"\r\n"""Go,"" he said.";go he sad\r\nCafé, please;\r\n'),
        (
            "nemo.json",
            '{"text": "\\"Go,\\" he said.", "pred_text": "go he sad"}\n\n{"text": "Café, please", "pred_text": ""}',
        ),
    ],
)
def test_every_way_of_saving_gives_the_same_pairs(tmp_path, name, text):
    (tmp_path / name).write_bytes((gzip.compress if name.endswith(".gz") else bytes)(text.encode()))
    assert list(read_pairs([tmp_path / name])) == PAIRS


def test_two_files_pair_up_by_line_though_one_line_is_blank(tmp_path):
    (tmp_path / "said").write_text("one\ntwo\nthree\n\n")
    (tmp_path / "heard").write_text("won\n\ntree")
    assert list(read_pairs([tmp_path / "said", tmp_path / "heard"])) == [("one", "won"), ("two", ""), ("three", "tree")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tsv": b"said\thypothesis\n"}, r"a\.tsv, line 1: expected a header with a column named reference or"),
        ({"a.csv": b"ref,hyp\nwell, yes,no\n"}, r"a\.csv, line 2: 3 cells, where the header has 2"),
        ({"a.csv": b'ref,hyp\n"open,no\n'}, r"a\.csv, line 2: not a readable table"),
        ({"a.csv": "ref,hyp\n".encode("utf-16-le")}, r"a\.csv, line 1: not UTF-8"),
        ({"a.jsonl": b'{"text": "a"}'}, r"a\.jsonl, line 1: no text under hypothesis"),
        ({"a.txt": b"one"}, r"a\.txt: pairs come in"),
        ({"a.txt": b"one\ntwo\n", "b.txt": b"one\n"}, r"a\.txt has 2 lines, but .*b\.txt has 1"),
    ],
)
def test_a_bad_file_is_named(tmp_path, files, message):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        list(read_pairs([tmp_path / name for name in files]))
