"""Media as docs/media.md states them, and the waves that follow. Fields go as exp(+i omega t)."""

import numpy as np
from exact import C0, EPS0, MU0
from scipy import special


def constant_q_speed(speed, q, frequency, f):
    power = np.arctan(1 / q) / np.pi
    return speed * np.cos(np.pi * power / 2) * (1j * f / frequency) ** power


def fluid_gamma(material, f):
    s = 2j * np.pi * f
    if "q" in material:
        return s / constant_q_speed(material["speed"], material["q"], material["frequency"], f)
    power, omega = material.get("power", 1) + 1e-6, 2 * np.pi * material["frequency"]
    alpha = material["attenuation"] / (20 * np.log10(np.e))
    slowness = 1 / material["speed"] - alpha / omega * np.tan(np.pi * power / 2)
    return s * slowness + alpha * (s / omega) ** power / np.cos(np.pi * power / 2)


def permittivity(material, f):
    found = material.get("permittivity", 1) + material.get("conductivity", 0) / (2j * np.pi * f * EPS0)
    if "loss_tangent" in material:
        tangent = material["loss_tangent"]
        found *= np.hypot(1, tangent) * (1j * f / material["frequency"]) ** (-2 * np.arctan(tangent) / np.pi)
    for pole in material.get("debye", []):
        found += pole["strength"] / (1 + 2j * np.pi * f * pole["time"])
    for pole in material.get("drude", []):
        found -= pole["frequency"] ** 2 / (f**2 - 1j * f * pole["damping"])
    for pole in material.get("lorentz", []):
        found += pole["strength"] * pole["frequency"] ** 2 / (pole["frequency"] ** 2 - f**2 + 1j * f * pole["damping"])
    return found


def dielectric_gamma(material, f):
    return 2j * np.pi * f / C0 * np.sqrt(permittivity(material, f))


def surface_resistance(conductivity, f):
    return np.sqrt(np.pi * f * MU0 / conductivity)


def mie(index, size, theta):
    """A sphere's two amplitudes S1 and S2, after Bohren and Huffman, for the index n - i k and the size k a."""
    m, n = np.conj(index), np.arange(1, int(size + 4 * size ** (1 / 3)) + 6)

    def riccati(z, outgoing=False):
        value, slope = (
            special.spherical_jn(n, z, d) + (1j * special.spherical_yn(n, z, d) if outgoing else 0) for d in (0, 1)
        )
        return z * value, value + z * slope

    (psi, dpsi), (xi, dxi), (inner, dinner) = riccati(size), riccati(size, True), riccati(m * size)
    a = (m * inner * dpsi - psi * dinner) / (m * inner * dxi - xi * dinner)
    b = (inner * dpsi - m * psi * dinner) / (inner * dxi - m * xi * dinner)
    mu = np.cos(theta)
    pi = [0 * mu, 1 + 0 * mu]
    for k in n[1:]:
        pi.append(((2 * k - 1) * mu * pi[-1] - k * pi[-2]) / (k - 1))
    tau = np.array([k * mu * pi[k] - (k + 1) * pi[k - 1] for k in n])
    weight = (2 * n + 1) / (n * (n + 1))
    return weight * a @ pi[1:] + weight * b @ tau, weight * a @ tau + weight * b @ pi[1:]


VOIGT = np.array([[0, 5, 4], [5, 1, 3], [4, 3, 2]])


def thomsen_tensor(material):
    """C_ijkl, by turning that for an axis along z."""
    given, density = material["thomsen"], material["density"]
    c33, c44 = density * material["vp"] ** 2, density * material["vs"] ** 2
    c11, c66 = c33 * (1 + 2 * given["epsilon"]), c44 * (1 + 2 * given["gamma"])
    c13 = np.sqrt(2 * given["delta"] * c33 * (c33 - c44) + (c33 - c44) ** 2) - c44
    matrix = np.diag([c11, c11, c33, c44, c44, c66])
    matrix[0, 1] = matrix[1, 0] = c11 - 2 * c66
    matrix[2, :2] = matrix[:2, 2] = c13
    axis = np.array([*given["axis"], 0][:3]) / np.linalg.norm(given["axis"])
    turn = np.column_stack([*np.linalg.svd(axis[None])[2][1:], axis])
    return np.einsum("ia,jb,kc,ld,abcd->ijkl", turn, turn, turn, turn, matrix[VOIGT[:, :, None, None], VOIGT])
