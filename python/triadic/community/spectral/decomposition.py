"""The synchronized decomposition: one basis U that captures several symmetric matrices S at once.

It maximises Σ ‖UᵀSU‖² over orthonormal U, as defined by Yu and Zhu (2020). For a single matrix, U
spans the eigenvectors whose eigenvalues are largest in magnitude.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .eigen import leading, orthonormal, random_block
from .slices import Block, Slices


class Decomposition(NamedTuple):
    basis: Block
    #: Σ (UᵀSU)², whose trace is the objective.
    energy: NDArray[np.float64]
    #: The objective after each step.
    objectives: list[float]
    converged: bool


def _ascent(slices: Slices, basis: Block) -> tuple[Block, NDArray[np.float64]]:
    """Return Σ S U (UᵀSU), a quarter of the gradient, and Σ (UᵀSU)²."""
    gradient, energy = np.zeros_like(basis), np.zeros((basis.shape[1],) * 2)
    for rows, product in slices.products(basis):
        core = basis[rows].T @ product
        gradient[rows] += product @ core
        energy += core @ core
    return gradient, energy


def synchronize(slices: Slices, basis: Block, tol: float, max_steps: int) -> Decomposition:
    """Maximise Σ ‖UᵀSU‖² over orthonormal U, from `basis`. The objective never falls."""
    gradient, energy = _ascent(slices, basis)
    objectives, damping, previous, run = [float(energy.trace())], 0.5, basis, 0
    for _ in range(max_steps):
        inside = basis @ energy.astype(basis.dtype)
        if np.linalg.norm(gradient - inside) <= tol * np.linalg.norm(gradient):
            return Decomposition(basis, energy, objectives, True)
        # Dividing by the energy leaves the span of G + damping U UᵀG, and keeps its columns well apart.
        inverse = np.linalg.inv(energy + 1e-9 * energy.trace() * np.eye(len(energy))).astype(basis.dtype)
        step = (gradient - inside) @ inverse / (1 + damping)
        # Momentum makes up for small gaps in the spectrum; a step that it spoils is taken again without.
        trial = orthonormal(basis + step + run / (run + 3) * (basis - previous))
        trial_gradient, trial_energy = _ascent(slices, trial)
        if trial_energy.trace() >= objectives[-1]:
            previous, basis, gradient, energy = basis, trial, trial_gradient, trial_energy
            objectives.append(float(energy.trace()))
            damping, run = max(0.5, damping / 2), run + 1
        elif run:
            run = 0
        elif damping > 1e4:
            # No step gains anything that this precision can show.
            return Decomposition(basis, energy, objectives, True)
        else:
            damping *= 4
    return Decomposition(basis, energy, objectives, False)


def decompose(slices: Slices, k: int, tol: float, max_steps: int, rng: np.random.Generator) -> Decomposition:
    """Return the `k` columns of U, in order of their share of the objective.

    The ascent starts from the top eigenvectors of Σ S², since random starts often end in a poor
    optimum. It stops once the gradient's part outside U is below `tol` of the whole gradient.
    """
    start = random_block(slices.n_nodes, k, slices.dtype, rng)
    basis = leading(slices.squared_times, start, k, "positive", max(tol, 1e-2), min(max_steps, 100)).vectors
    result = synchronize(slices, np.ascontiguousarray(basis), tol, max_steps)
    energies, rotation = np.linalg.eigh(result.energy)
    return result._replace(
        basis=result.basis @ rotation[:, ::-1].astype(slices.dtype), energy=np.diag(energies[::-1])
    )
