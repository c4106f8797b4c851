"""The one training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from cslt._internal.progress import track


@contextmanager
def seeded() -> Iterator[None]:
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield


def descend(
    model: torch.nn.Module,
    loss: Callable[[np.ndarray], torch.Tensor],
    batches: Sequence[np.ndarray],
    learning_rate: float,
    weight_decay: float = 0.01,
) -> dict[str, np.ndarray]:
    """Take a step on each batch of example numbers, and return the weights."""
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, max(len(batches), 20), pct_start=0.1)
    for batch in track(batches, f"training {type(model).__name__}", len(batches)):
        optimiser.zero_grad()
        torch.autograd.backward(loss(batch))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return {name: weights.numpy() for name, weights in model.state_dict().items()}
