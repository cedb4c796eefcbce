# mypy: disable-error-code="import-not-found"
"""Computations whose right answers are known, for any device."""

import importlib.util
import math
from collections.abc import Callable, Iterator
from functools import partial

import torch


def check_autograd(device: str) -> None:
    x = torch.linspace(-2, 2, 9, device=device, requires_grad=True)
    (x**3 + x.sin()).sum().backward()
    for value, slope in torch.stack([x, x.grad], 1).tolist():
        assert math.isclose(slope, 3 * value**2 + math.cos(value), rel_tol=1e-5), (value, slope)


def check_training(device: str) -> str:
    """Learns which half of a noisy image is brighter."""
    torch.manual_seed(0)
    labels = torch.arange(64) % 2
    images = torch.randn(64, 1, 8, 8)
    images[labels == 0, :, :4] += 1
    images[labels == 1, :, 4:] += 1
    images, labels = images.to(device), labels.to(device)
    nn = torch.nn
    layers = (nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Linear(144, 2))
    model = nn.Sequential(*layers).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    losses = []
    for _ in range(30):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 10, losses
    assert torch.equal(model(images).argmax(1), labels)
    return f"loss {losses[0]:.3f} to {losses[-1]:.4f}"


def check_linear_algebra(device: str) -> None:
    import numpy as np  # Not every machine has it.

    a, b = np.random.default_rng(0).standard_normal((2, 40, 40))
    x, y = torch.from_numpy(a).to(device), torch.from_numpy(b).to(device)
    for found, expected in (
        (x @ y, a @ b),
        (torch.linalg.solve(x, y), np.linalg.solve(a, b)),
        (torch.linalg.svd(x).S, np.linalg.svd(a)[1]),
        (torch.linalg.cholesky(x @ x.T), np.linalg.cholesky(a @ a.T)),
        (torch.fft.rfft(x), np.fft.rfft(a)),
    ):
        np.testing.assert_allclose(found.cpu().numpy(), expected, atol=1e-8)


def checks_on_gpu() -> Iterator[tuple[str, Callable[[], object]]]:
    yield "autograd on the GPU", partial(check_autograd, "cuda")
    yield "training on the GPU", partial(check_training, "cuda")
    if importlib.util.find_spec("numpy"):
        yield "linear algebra on the GPU", partial(check_linear_algebra, "cuda")
