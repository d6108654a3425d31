"""Wavenumber-integration seismograms for flat layers, in the conventions of exact.py.

z points down from the free surface or the sea floor.
Fields are sums of exp(s t + i k x) over real k at complex frequency s; the spacing in k
repeats the source at a distance too large to be heard before max(t).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from exact import Complex, Real, Wavelet
from numpy.typing import ArrayLike
from scipy import special


class Solid(NamedTuple):
    """Isotropic solid with frequency-independent Q; the speeds hold at f_ref."""

    rho: float
    vp: float
    vs: float
    qp: float = np.inf
    qs: float = np.inf
    f_ref: float = 1.0

    def speeds(self, s: complex) -> tuple[complex, complex]:
        """Complex P and S speeds from the causal constant-Q power law."""
        ratio = s / (2 * np.pi * self.f_ref)
        gp, gs = np.arctan(1 / self.qp) / np.pi, np.arctan(1 / self.qs) / np.pi
        return (self.vp * np.cos(np.pi * gp / 2) * ratio**gp, self.vs * np.cos(np.pi * gs / 2) * ratio**gs)


def _synthesise(response: Callable[[complex], Complex], s: Wavelet, t: Real) -> Real:
    """Inverse Laplace transform of response times s; time becomes the first axis."""
    period = 1.5 * (t.max() - min(s.support[0], 0.0))
    points = 11 / period + 2j * np.pi / period * np.arange(int(6.5 / s.width * period / (2 * np.pi)))
    weights = 2 / period * s.laplace(points) * np.where(points.imag == 0, 0.5, 1.0)
    values = np.array([response(point) for point in points])
    return np.tensordot(np.exp(np.outer(t, points)) * weights, values, 1).real


def _state(u: Complex, grad: Complex, solid: Solid, s: complex) -> Complex:
    """Displacement and traction on z = const of the plane waves u exp(grad . x)."""
    vp, vs = solid.speeds(s)
    traction = solid.rho * vs**2 * (grad * u[..., 2:] + grad[..., 2:] * u)
    traction[..., 2] += solid.rho * (vp**2 - 2 * vs**2) * (grad * u).sum(axis=-1)
    return np.concatenate([u, traction], axis=-1)


def _waves(k: Real, s: complex, solid: Solid, up: int) -> tuple[Complex, Complex]:
    """States (k, 6, wave) and gradients (k, wave, 3) of P, SV, SH going up (+1) or down (-1)."""
    vp, vs = solid.speeds(s)
    zero = np.zeros(k.size, dtype=complex)
    gp, gs = (np.stack([1j * k, zero, up * np.sqrt(k**2 + (s / v) ** 2)], -1) for v in (vp, vs))
    sh = np.stack([zero, zero + 1, zero], -1)
    grad = np.stack([gp, gs, gs], 1)
    u = np.stack([gp * vp / s, np.cross(gs, sh) * vs / s, sh], 1)
    return _state(u, grad, solid, s).transpose(0, 2, 1), grad


def _surface(
    k: Real, s: complex, layer: Solid, thickness: float, base: Solid, depth: float, force: Real, moment: Real
) -> Complex:
    """Surface displacement (k, 3, source) for sources (source, 3[, 3]) below the layer."""
    rising, grad = _waves(k, s, layer, 1)
    sinking, _ = _waves(k, s, layer, -1)
    decay = np.exp(-grad[:, None, :, 2] * thickness)
    top = np.concatenate([rising * decay, sinking], -1)
    matrix = np.zeros((k.size, 9, 9), dtype=complex)
    matrix[:, :3, :6] = top[:, 3:]
    matrix[:, 3:] = np.concatenate([rising, sinking * decay, -_waves(k, s, base, -1)[0]], -1)
    incident, grad = _waves(k, s, base, 1)
    vp, vs = base.speeds(s)
    nu = grad[..., 2]
    push = force[None, None] - np.einsum("aij,kwj->kwai", moment, grad)
    amplitude = np.einsum("kiw,kwai->kwa", incident[:, :3], push)
    amplitude *= (np.exp(-nu * (depth - thickness)) / (2 * nu * base.rho * np.array([vp, vs, vs]) ** 2))[..., None]
    rhs = np.zeros((k.size, 9, len(force)), dtype=complex)
    rhs[:, 3:] = incident @ amplitude
    scale = 1 / np.abs(matrix).max(axis=2, keepdims=True)
    return top[:, :3] @ np.linalg.solve(matrix * scale, rhs * scale)[:, :6]


def layer_over_half_space(
    receivers: ArrayLike,
    t: ArrayLike,
    moment: ArrayLike,
    s: Wavelet,
    depth: float,
    layer: Solid,
    thickness: float,
    base: Solid,
) -> Real:
    """Surface velocity (time, receiver, xyz) due to a moment tensor at (0, 0, depth).

    The body force is -div(M s(t) delta), the source lies below the layer, and
    `receivers` holds (x, y) pairs. thickness = 0 gives a uniform half-space.
    """
    t, xy = np.asarray(t, dtype=float), np.asarray(receivers, dtype=float)
    r, azimuth = np.hypot(*xy.T), np.arctan2(xy[:, 1], xy[:, 0])
    dk = 2 * np.pi / (3 * (r.max() + base.vp * (t.max() - s.support[0])))
    angles, m = 2 * np.pi * np.arange(7) / 7, np.arange(-3, 4)
    turn = np.array([[[np.cos(a), np.sin(a), 0], [-np.sin(a), np.cos(a), 0], [0, 0, 1]] for a in angles])
    turned = turn @ np.asarray(moment, dtype=float) @ turn.transpose(0, 2, 1)
    to_harmonics = np.exp(-1j * np.outer(angles, m)) / 7

    def count(omega: float) -> int:
        return int((1.2 * omega / min(layer.vs, base.vs) + 20 / depth) / dk)

    k = dk * (np.arange(count(6.5 / s.width)) + 0.5)
    weight = k * dk / (2 * np.pi)
    weight[0] *= 11 / 12  # end correction of the midpoint rule for an integrand ~ k
    rings = (
        1j**m * np.exp(1j * m * azimuth[:, None]) * special.jv(m, k[:, None, None] * r[:, None]) * weight[:, None, None]
    )

    def response(point: complex) -> Complex:
        n = count(point.imag)
        u = _surface(k[:n], point, layer, thickness, base, depth, np.zeros((7, 3)), turned)
        harmonics = np.einsum("aij,kia->kja", turn, u) @ to_harmonics
        return point * np.tensordot(rings[:n], harmonics, ([0, 2], [0, 2]))

    return _synthesise(response, s, t)


def lamb_2d(
    x: float, z: float, t: ArrayLike, force: Sequence[float], s: Wavelet, depth: float, solid: Solid, order: int = 1
) -> Real:
    """Motion (time, xz) in a plane-strain half-space due to a line force at (0, depth).

    force = (F_x, F_z) in N/m. order = 1 gives velocity and 0 displacement. The receiver
    and the source must be at different depths.
    """
    t, push = np.asarray(t, dtype=float), np.array([force[0], 0.0, force[1]])
    dk = 2 * np.pi / (1.2 * (abs(x) + solid.vp * (t.max() - s.support[0])))

    def response(point: complex) -> Complex:
        n = int((1.2 * point.imag / solid.vs + 25 / abs(z - depth)) / dk)
        k = dk * np.arange(-n, n + 1)
        vp, vs = solid.speeds(point)
        (rising, grad), (sinking, _) = _waves(k, point, solid, 1), _waves(k, point, solid, -1)
        nu = grad[:, None, :, 2]

        def radiated(waves: Complex, distance: float) -> Complex:
            amplitude = (push @ waves[:, :3])[:, None] / (2 * nu * solid.rho * np.array([vp, vs, vs]) ** 2)
            return (waves * amplitude * np.exp(-nu * distance)).sum(axis=-1, keepdims=True)

        echo = (sinking * np.exp(-nu * z)) @ np.linalg.solve(sinking[:, 3:], -radiated(rising, depth)[:, 3:])
        u = radiated(sinking if z > depth else rising, abs(z - depth)) + echo
        return point**order * dk / (2 * np.pi) * np.exp(1j * k * x) @ u[:, [0, 2], 0]

    return _synthesise(response, s, t)


def sea_floor_echo_2d(
    x: float, height: float, t: ArrayLike, s: Wavelet, source_height: float, rho: float, c: float, solid: Solid
) -> Real:
    """Reflected (p, v_x, v_z) in a fluid half-space lying on a solid one, in 2D.

    The line source of volume velocity s [m^2/s] is at x = 0; heights are measured up from
    the floor, while v_z is positive down. Add exact.monopole_2d for the total field.
    """
    t = np.asarray(t, dtype=float)
    dk = 2 * np.pi / (1.2 * (abs(x) + max(c, solid.vp) * (t.max() - s.support[0])))

    def response(point: complex) -> Complex:
        n = int((point.imag / c + 25 / (height + source_height)) / dk)
        k = dk * np.arange(-n, n + 1)
        nu = np.sqrt(k**2 + (point / c) ** 2)
        sinking, _ = _waves(k, point, solid, -1)
        unit_pressure = np.broadcast_to([[0.0], [0.0], [-1.0]], (k.size, 3, 1))
        admittance = point * (sinking @ np.linalg.solve(sinking[:, 3:], unit_pressure))[:, 2, 0]
        own = nu / (rho * point)
        phi = (own - admittance) / (own + admittance) * np.exp(1j * k * x - nu * (height + source_height)) / (2 * nu)
        return dk / (2 * np.pi) * np.array([rho * point * phi.sum(), -1j * k @ phi, -nu @ phi])

    return _synthesise(response, s, t)
