import pytest

from cslt._internal.cache import cached_map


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
        cached_map("squaring", [1, 2, 3, 4], int, squares)
    assert cached_map("squaring", [1, 2, 3, 4, 3], int, squares) == [1, 4, 9, 16, 9]
    assert computed == [1, 2, 3, 4]


def test_another_releases_results_are_computed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path))
    assert cached_map("hearing", [1], int, lambda _: ["old"]) == ["old"]
    assert cached_map("hearing", [1], int, lambda _: ["new"]) == ["old"]
    monkeypatch.setattr("cslt.cache.version", lambda _: "99.0")
    assert cached_map("hearing", [1], int, lambda _: ["new"]) == ["new"]
