import numpy as np
import pytest

from cslt.audio.augmentation import DEGRADATIONS, degrade

HISS = np.random.default_rng(0).uniform(-0.5, 0.5, 32_000).astype(np.float32)


@pytest.mark.parametrize("kind", DEGRADATIONS)
def test_the_seed_decides_the_result(kind):
    np.testing.assert_array_equal(degrade(HISS, kind, 1), degrade(HISS, kind, 1))
    assert not np.allclose(degrade(HISS, kind, 1), degrade(HISS, kind, 2))
    assert degrade(HISS, kind, 1).shape == HISS.shape


def test_the_telephone_passes_only_its_band():
    power = np.abs(np.fft.rfft(degrade(HISS, "telephone", 1))) ** 2
    hertz = np.fft.rfftfreq(len(HISS), 1 / 16_000)
    assert power[(hertz < 120) | (hertz > 4000)].mean() < power[(hertz > 500) & (hertz < 3000)].mean() / 1000
