"""Closed-form and series solutions for accepting a time-domain wave solver.

SI units throughout. The equations solved are

    acoustics   p_t / (rho c^2) + div v = s(t) delta(x - xs),   rho v_t + grad p = 0
    elasticity  rho v_t = div sigma + F s(t) delta - div(M s(t) delta)
    Maxwell     eps E_t = curl H - d s(t) delta,                mu H_t = -curl E

Time-domain functions take one receiver position and a 1-D array of times; vector
results have shape (len(t), dim). Complex amplitudes go with exp(+i omega t), which is
what numpy's inverse FFT uses. Sources have acted since t = -infinity, so a solver that
starts from rest at t = 0 needs a delay of at least 6 widths (1.5 / f for a Ricker).
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]
Spectrum = Callable[[Real], Complex]

C0 = 299792458.0
MU0 = 1.25663706212e-6
EPS0 = 1.0 / (MU0 * C0**2)

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(200)


# ---------------------------------------------------------------- wavelets


@dataclass(frozen=True)
class Wavelet:
    """`scale` times derivative number `base` of exp(-((t - delay) / width)^2 / 2)."""

    width: float
    delay: float
    base: int = 0
    scale: float = 1.0

    def __call__(self, t: ArrayLike, order: int = 0) -> Real:
        """Derivative number `order`; -1 and -2 are integrals from t = -infinity."""
        x = (np.asarray(t, dtype=float) - self.delay) / self.width
        n = self.base + order
        bell = np.exp(-0.5 * x * x)
        if n >= 0:
            shape = (-1) ** n * special.eval_hermitenorm(n, x) * bell
        elif n == -1:
            shape = np.sqrt(2 * np.pi) * special.ndtr(x)
        elif n == -2:
            shape = np.sqrt(2 * np.pi) * x * special.ndtr(x) + bell
        else:
            raise ValueError("a Gaussian can be integrated at most twice here")
        return self.scale * shape / self.width**n

    def laplace(self, s: Complex) -> Complex:
        """Two-sided Laplace transform; s = i omega gives the Fourier spectrum."""
        bell = np.exp(0.5 * (s * self.width) ** 2 - s * self.delay)
        return self.scale * np.sqrt(2 * np.pi) * self.width * s**self.base * bell

    @property
    def support(self) -> tuple[float, float]:
        """Times outside which the wavelet is lost in rounding error."""
        return self.delay - 10 * self.width, self.delay + 10 * self.width


def gaussian(width: float, delay: float) -> Wavelet:
    """exp(-((t - delay) / width)^2 / 2). Its time integral is not zero."""
    return Wavelet(width, delay)


def ricker(f: float, delay: float) -> Wavelet:
    """(1 - 2 a^2) exp(-a^2) with a = pi f (t - delay)."""
    width = 1.0 / (np.sqrt(2.0) * np.pi * f)
    return Wavelet(width, delay, base=2, scale=-(width**2))


def filtered(s: Wavelet, transfer: Spectrum, t: ArrayLike, period: float | None = None) -> Real:
    """Output at times t of the linear system `transfer(f)` driven by s.

    The Fourier integral is sampled at f = (n + 1/2) / period, so f = 0 is never
    needed, transformed by FFT and read off at t with a Taylor series. The response
    must have died away within `period` (default: 16 times the span of t and s).
    `transfer` may return extra trailing axes, which the result keeps.
    """
    t = np.asarray(t, dtype=float)
    if period is None:
        period = 16 * (max(t.max(), s.support[1]) - min(t.min(), s.support[0]))
    f = (np.arange(int(10 / (2 * np.pi * s.width) * period) + 1) + 0.5) / period
    term = np.asarray(transfer(f)).T * s.laplace(2j * np.pi * f)
    size = 1 << int(np.ceil(np.log2(8 * f.size)))
    index = np.rint(t * size / period).astype(int)
    offset = t - index * period / size
    total = 0.0
    for n in range(12):
        total = total + np.fft.ifft(term, size)[..., index % size] * offset**n
        term = term * 2j * np.pi * f / (n + 1)
    return (2 * size / period * total * np.exp(1j * np.pi * index / size)).real.T


def _ray(x: ArrayLike, xs: ArrayLike) -> tuple[float, Real]:
    """Distance and unit vector from xs to x."""
    d = np.asarray(x, dtype=float) - np.asarray(xs, dtype=float)
    r = float(np.linalg.norm(d))
    if r == 0.0:
        raise ValueError("the receiver lies on the source")
    return r, d / r


# ---------------------------------------------------------------- acoustics


def monopole_3d(x: ArrayLike, t: ArrayLike, xs: ArrayLike, s: Wavelet, rho: float, c: float) -> tuple[Real, Real]:
    """(p, v) of a point source of volume velocity s [m^3/s] in free space.

    With phi = s(t - r/c) / (4 pi r): p = rho phi_t and v = -grad phi.
    """
    r, n = _ray(x, xs)
    tau = np.asarray(t, dtype=float) - r / c
    radial = (s(tau) / r + s(tau, 1) / c) / (4 * np.pi * r)
    return rho * s(tau, 1) / (4 * np.pi * r), np.outer(radial, n)


def monopole_2d(x: ArrayLike, t: ArrayLike, xs: ArrayLike, s: Wavelet, rho: float, c: float) -> tuple[Real, Real]:
    """(p, v) of a line source of volume velocity per length s [m^2/s] in the plane.

    phi = (1 / 2 pi) * integral over u > 0 of s(t - (r/c) cosh u), p = rho phi_t and
    v = -grad phi. For a Maxwell line current J_z = s(t) delta, E_z is -p with rho = mu.
    """
    r, n = _ray(x, xs)
    t = np.asarray(t, dtype=float)[:, None]
    far, near = (np.arccosh(np.maximum((t - edge) * c / r, 1.0)) for edge in s.support)
    cosh = np.cosh(0.5 * (far + near) + 0.5 * (far - near) * _NODES)
    terms = s(t - r / c * cosh, 1) * (far - near) * _WEIGHTS / (4 * np.pi)
    return rho * terms.sum(axis=1), np.outer((terms * cosh).sum(axis=1) / c, n)


def shoebox(
    x: ArrayLike, t: ArrayLike, xs: ArrayLike, s: Wavelet, size: Sequence[float], rho: float, c: float
) -> tuple[Real, Real]:
    """(p, v) of a monopole in the rigid box [0, size], in 2D or 3D, by image sources.

    v.n = 0 on each wall. Every image heard by max(t) is kept, so the sum is exact; its
    cost grows as (c max(t))^dim / volume. A Gaussian s leaves the static pressure
    rho c^2 (integral of s) / volume behind; a Ricker leaves none.
    """
    x, xs, t = (np.asarray(a, dtype=float) for a in (x, xs, t))
    reach = c * (t.max() - s.support[0])
    monopole = {2: monopole_2d, 3: monopole_3d}[len(size)]
    axes = []
    for length, source in zip(size, xs, strict=True):
        count = int(reach / (2 * length)) + 2
        cells = 2 * length * np.arange(-count, count + 1)
        axes.append(np.concatenate([cells + source, cells - source]))
    images = np.array(list(itertools.product(*axes)))
    p, v = np.zeros(t.size), np.zeros((t.size, len(size)))
    for image in images[np.linalg.norm(images - x, axis=1) < reach]:
        dp, dv = monopole(x, t, image, s, rho, c)
        p += dp
        v += dv
    return p, v


def miki_medium(f: ArrayLike, resistivity: float, rho: float, c: float) -> tuple[Complex, Complex]:
    """Characteristic impedance and wavenumber of a porous medium after Miki (1990).

    Flow resistivity in Pa s/m^2, f > 0. The fit was made for 0.01 < f/resistivity < 1.
    """
    f = np.asarray(f, dtype=float)
    ratio = 1e3 * f / resistivity
    return (rho * c * (1 + (5.50 - 8.43j) * ratio**-0.632), 2 * np.pi * f / c * (1 + (7.81 - 11.41j) * ratio**-0.618))


def miki_layer(f: ArrayLike, resistivity: float, thickness: float, rho: float, c: float) -> Complex:
    """Surface impedance -i Zc cot(k d) of a Miki layer on a rigid backing [Pa s/m].

    Its real part turns negative at low frequency: the model is not passive there, so
    a solver has to enforce passivity when it fits this curve.
    """
    impedance, k = miki_medium(f, resistivity, rho, c)
    return -1j * impedance / np.tan(k * thickness)


def rational(
    f: ArrayLike, constant: float, poles: ArrayLike = (), residues: ArrayLike = (), slope: float = 0.0
) -> Complex:
    """constant + slope s + sum(residue / (s - pole)) at s = 2 pi i f.

    List both members of a conjugate pair. A wall of resistance R, mass m and stiffness
    K per area has the impedance rational(f, R, [0], [K], m).
    """
    s = 2j * np.pi * np.asarray(f, dtype=float)
    terms = np.asarray(residues) / (s[..., None] - np.asarray(poles))
    return constant + slope * s + terms.sum(axis=-1)


def wall_reflection(
    x: float, t: ArrayLike, s: Wavelet, impedance: Spectrum, rho: float, c: float, period: float | None = None
) -> tuple[Real, Real]:
    """(p, v_x) at x <= 0 when the pulse p = s(t - x/c) meets a wall at x = 0.

    The wall imposes p = Z(f) v_x (velocity into the wall), so the echo is s filtered by
    (Z - rho c) / (Z + rho c). See `filtered` for `period`.
    """

    def reflection(f: Real) -> Complex:
        z = impedance(f)
        return (z - rho * c) / (z + rho * c)

    t = np.asarray(t, dtype=float)
    incident, echo = s(t - x / c), filtered(s, reflection, t + x / c, period)
    return incident + echo, (incident - echo) / (rho * c)


def interface(
    x: ArrayLike, t: ArrayLike, s: Wavelet, left: tuple[float, float], right: tuple[float, float], angle: float = 0.0
) -> tuple[Real, Real]:
    """(p, v) for a plane pulse crossing x = 0 between two fluids, each given as (rho, c).

    The incident pressure is s(t - (x cos(angle) + y sin(angle)) / c_left), below the
    critical angle; p and v_x are continuous. At normal incidence it also gives Maxwell
    (p = E_y, v_x = H_z, rho = mu) and elastic waves (p = -sigma_xx with the P speed, or
    p = -sigma_xy, v_x standing for v_y, with the S speed).
    """
    x, t = np.asarray(x, dtype=float), np.asarray(t, dtype=float)
    along = np.sin(angle) / left[1]
    if abs(along) * right[1] >= 1:
        raise ValueError("the angle is at or past the critical angle")
    q1, q2 = (np.sqrt(c**-2 - along**2) for _, c in (left, right))
    y1, y2 = q1 / left[0], q2 / right[0]
    reflected = (y1 - y2) / (y1 + y2)
    waves = [(1.0, q1, left[0]), (reflected, -q1, left[0])] if x[0] < 0 else [(1 + reflected, q2, right[0])]
    p, v = np.zeros(t.size), np.zeros((t.size, x.size))
    for amplitude, across, rho in waves:
        slowness = np.array([across, along, 0.0])[: x.size]
        wave = amplitude * s(t - slowness @ x)
        p += wave
        v += np.outer(wave, slowness / rho)
    return p, v


# ---------------------------------------------------------------- elasticity


def _near_field(s: Wavelet, t: Real, early: float, late: float) -> Real:
    """Integral of tau s'(t - tau) over early < tau < late."""
    return early * s(t - early) - late * s(t - late) + s(t - early, -1) - s(t - late, -1)


def elastic_force(
    x: ArrayLike, t: ArrayLike, xs: ArrayLike, force: ArrayLike, s: Wavelet, rho: float, vp: float, vs: float
) -> Real:
    """Particle velocity due to the body force F s(t) delta [N] in a 3D full space.

    Stokes' solution of rho v_t = div sigma + f for an isotropic solid, with near field.
    """
    r, n = _ray(x, xs)
    t, force = np.asarray(t, dtype=float), np.asarray(force, dtype=float)
    radial = n * (n @ force)
    return (
        np.outer(_near_field(s, t, r / vp, r / vs), 3 * radial - force) / r**3
        + np.outer(s(t - r / vp, 1), radial) / (vp**2 * r)
        + np.outer(s(t - r / vs, 1), force - radial) / (vs**2 * r)
    ) / (4 * np.pi * rho)


def elastic_moment(
    x: ArrayLike, t: ArrayLike, xs: ArrayLike, moment: ArrayLike, s: Wavelet, rho: float, vp: float, vs: float
) -> Real:
    """Particle velocity due to the body force -div(M s(t) delta) in a 3D full space.

    M is a symmetric 3 x 3 tensor [N m] and s is the moment history, not the moment
    rate. M = identity is an explosion. Near, intermediate and far fields are included.
    """
    r, n = _ray(x, xs)
    t, moment = np.asarray(t, dtype=float), np.asarray(moment, dtype=float)
    if np.abs(moment - moment.T).max() > 1e-12 * np.abs(moment).max():
        raise ValueError("the moment tensor must be symmetric")
    mn = moment @ n
    radial, trace = n * (n @ mn), n * np.trace(moment)
    tp, ts = t - r / vp, t - r / vs
    return (
        np.outer(_near_field(s, t, r / vp, r / vs), 15 * radial - 3 * trace - 6 * mn) / r**4
        + np.outer(s(tp, 1), 6 * radial - trace - 2 * mn) / (vp * r) ** 2
        - np.outer(s(ts, 1), 6 * radial - trace - 3 * mn) / (vs * r) ** 2
        + np.outer(s(tp, 2), radial) / (vp**3 * r)
        + np.outer(s(ts, 2), mn - radial) / (vs**3 * r)
    ) / (4 * np.pi * rho)


# ---------------------------------------------------------------- Maxwell


def hertzian_dipole(
    x: ArrayLike, t: ArrayLike, xs: ArrayLike, d: ArrayLike, s: Wavelet, eps: float = EPS0, mu: float = MU0
) -> tuple[Real, Real]:
    """(E, H) of the current J = d s(t) delta, d in A m, in a lossless 3D medium.

    The dipole moment is d times the integral of s, so a Gaussian current leaves a
    static electric field behind and a Ricker does not.
    """
    r, n = _ray(x, xs)
    c = 1 / np.sqrt(eps * mu)
    tau, d = np.asarray(t, dtype=float) - r / c, np.asarray(d, dtype=float)
    radial = n * (n @ d)
    e = np.outer(s(tau, -1) / r**3 + s(tau) / (c * r**2), 3 * radial - d) + np.outer(s(tau, 1) / (c**2 * r), radial - d)
    h = np.outer(s(tau) / r**2 + s(tau, 1) / (c * r), np.cross(d, n))
    return e / (4 * np.pi * eps), h / (4 * np.pi)


# ---------------------------------------------------------------- scattering


def _orders(ka: float, first: int) -> NDArray[np.int64]:
    """Enough terms to converge on the scatterer's surface."""
    return np.arange(first, int(ka + 12 * ka ** (1 / 3) + 6))


def _outgoing(n: ArrayLike, z: float, derivative: bool = False) -> Complex:
    """Spherical Hankel function that radiates outwards under exp(+i omega t)."""
    return special.spherical_jn(n, z, derivative) - 1j * special.spherical_yn(n, z, derivative)


def rigid_sphere_scattered(k: float, radius: float, r: float, theta: ArrayLike) -> Complex:
    """Pressure scattered by a fixed rigid sphere from the wave exp(-i k r cos(theta)).

    theta = 0 is the forward direction; the total field has dp/dr = 0 at r = radius.
    With r = inf the result is the amplitude A [m] in p = A exp(-i k r) / r.
    Pass it through `filtered` for a pulse.
    """
    n = _orders(k * radius, 0)
    weight = -(2 * n + 1) * special.spherical_jn(n, k * radius, True) / _outgoing(n, k * radius, True)
    radial = 1j / k if np.isinf(r) else (-1j) ** n * _outgoing(n, k * r)
    return special.eval_legendre(n, np.cos(theta)[..., None]) @ (weight * radial)


def rigid_cylinder_scattered(k: float, radius: float, r: float, theta: ArrayLike) -> Complex:
    """Pressure scattered by a rigid circle (2D) from the wave exp(-i k r cos(theta)).

    dp/dr = 0 at r = radius; also H_z outside a PEC cylinder. With r = inf the result is
    the amplitude A in p = A exp(-i k r) / sqrt(r).
    """
    n = _orders(k * radius, 0)
    weight = -np.where(n, 2, 1) * special.jvp(n, k * radius) / special.h2vp(n, k * radius)
    radial = np.sqrt(2j / (np.pi * k)) if np.isinf(r) else (-1j) ** n * special.hankel2(n, k * r)
    return np.cos(n * np.asarray(theta)[..., None]) @ (weight * radial)


def _pec_series(ka: float, theta: ArrayLike) -> tuple[NDArray[np.int64], Complex, Complex, Real, Real]:
    """Orders, weighted electric and magnetic coefficients, P_n^1/sin and dP_n^1/dtheta."""
    n = _orders(ka, 1)
    j, h = special.spherical_jn(n, ka), _outgoing(n, ka)
    electric = (j + ka * special.spherical_jn(n, ka, True)) / (h + ka * _outgoing(n, ka, True))
    weight = (2 * n + 1) / (n * (n + 1))
    cos = np.cos(theta)[..., None]
    pi = special.eval_gegenbauer(n - 1, 1.5, cos)
    tau = n * (n + 1) * special.eval_legendre(n, cos) - cos * pi
    return n, weight * electric, weight * j / h, pi, tau


def pec_sphere_rcs(k: float, radius: float, theta: ArrayLike) -> tuple[Real, Real]:
    """Bistatic radar cross-section [m^2] of a PEC sphere in the (E-plane, H-plane).

    sigma = 4 pi r^2 |E_scattered|^2 / |E_incident|^2 far away. theta is measured from the
    direction of travel, so theta = pi is backscatter. The E-plane holds the incident E.
    """
    _, a, b, pi, tau = _pec_series(k * radius, theta)
    return (4 * np.pi * np.abs(tau @ a + pi @ b) ** 2 / k**2, 4 * np.pi * np.abs(pi @ a + tau @ b) ** 2 / k**2)
