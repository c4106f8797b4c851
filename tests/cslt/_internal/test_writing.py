import os

import pytest

from cslt import InputError
from cslt._internal.writing import atomic_file


def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with atomic_file(tmp_path / "link") as draft:
        draft.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_never_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe: it is a device or a pipe"), atomic_file(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()


def test_the_longest_name_can_be_written(tmp_path):
    with atomic_file(path := tmp_path / f"{'é' * 125}.txt") as draft:
        draft.write_text("new")
    assert list(tmp_path.iterdir()) == [path]
