"""Each model's density straight from its definition, in slow, precise arithmetic that shares no code with ours."""

from itertools import pairwise

import mpmath
import numpy as np
from scipy import integrate, special

mp = mpmath.mp.clone()
mp.dps = 120


def _mean_over(antiderivative, low, width):
    """A mean over an interval, which may be a point. The precision absorbs all cancellation."""
    width = max(mp.mpf(width), mp.mpf("1e-25"))
    return (antiderivative(low + width) - antiderivative(low)) / width


def lba(t, A, B, mean_v, sd_v):
    """The density and survivor function of one accumulator."""
    with mp.workdps(520):
        t, B, v, s = map(mp.mpf, (t, B, mean_v, sd_v))
        positive = mp.ncdf(v / s)

        def z(distance):
            return (distance / t - v) / s

        density = _mean_over(lambda x: v * mp.ncdf(z(x)) - s * mp.npdf(z(x)), B, A)
        slower = _mean_over(lambda x: t * s * (z(x) * mp.ncdf(z(x)) + mp.npdf(z(x))), B, A)
        return density / positive, (slower - mp.ncdf(-v / s)) / positive


def wald(t, v, B, A):
    t, v = mp.mpf(t), mp.mpf(v)
    root = mp.sqrt(t)

    def density(b):
        return b / t**1.5 * mp.npdf((b - v * t) / root)

    def survivor(b):
        return mp.ncdf((b - v * t) / root) - mp.exp(2 * v * b) * mp.ncdf(-(b + v * t) / root)

    if A == 0:
        return density(mp.mpf(B)), survivor(mp.mpf(B))
    with mp.workdps(30):
        nodes, weights = special.roots_legendre(16)
        edges = B + A * np.concatenate([[0], np.geomspace(1e-4, 0.1, 5), np.linspace(0.2, 1, 9)])
        rule = [
            (mp.mpf(a + (b - a) * (x + 1) / 2), (b - a) * w / 2 / A)
            for a, b in pairwise(edges)
            for x, w in zip(nodes, weights, strict=True)
        ]
        return tuple(sum(w * f(b) for b, w in rule) for f in (density, survivor))


def lognormal(t, meanlog, sdlog):
    z = (mp.log(t) - meanlog) / sdlog
    return mp.npdf(z) / (sdlog * t), mp.ncdf(-z)


def ex_gaussian(t, mu, sigma, tau):
    z, k = (mp.mpf(t) - mu) / sigma, mp.mpf(sigma) / tau
    part = mp.exp(k * k / 2 - k * z) * mp.ncdf(z - k)
    return part / tau, mp.ncdf(-z) + part


def log_wiener(t, a, v, w, sv):
    """The log-density at the lower bound, on arrays, with far more terms of each series than they need."""
    t, w = (x[..., None] for x in np.broadcast_arrays(np.asarray(t, dtype=float), w))
    u, images, modes = t / a**2, np.arange(-12, 13), np.arange(1, 26)
    early = special.logsumexp(
        -((w + 2 * images) ** 2) / (2 * u) - 1.5 * np.log(u),
        -1,
        (w + 2 * images) / np.sqrt(2 * np.pi),
        return_sign=True,
    )[0]
    late = special.logsumexp(
        -(modes**2) * np.pi**2 * u / 2, -1, np.pi * modes * np.sin(modes * np.pi * w), return_sign=True
    )[0]
    drift = ((sv * a * w) ** 2 - 2 * a * v * w - v**2 * t) / (2 + 2 * sv**2 * t) - np.log(a**2 * np.sqrt(1 + sv**2 * t))
    return np.where(u[..., 0] < 1, early, late) + drift[..., 0]


def _graded_rule(low, high):
    """Points and log weights for a mean from low to high, crowded towards both ends."""
    if low == high:
        return np.array([low]), np.zeros(1)
    half = np.concatenate([[0], np.geomspace(1e-12, 0.1, 20), [0.2, 0.3, 0.4]])
    edges = np.concatenate([half, [0.5], 1 - half[::-1]])
    nodes, weights = special.roots_legendre(8)
    places = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
    return low + (high - low) * places, np.log(np.diff(edges)[:, None] * weights / 2).ravel()


def log_ddm(t, a, v, z, sv, sz, st0):
    times, time_weights = _graded_rule(max(t - st0, 0), t)
    starts, start_weights = _graded_rule(z - sz / 2, z + sz / 2)
    logs = log_wiener(times[:, None], a, v, starts, sv) + time_weights[:, None] + start_weights
    return special.logsumexp(logs) + (np.log(min(t, st0) / st0) if st0 else 0)


def stopping_chance(go, stop, ssd):
    """That the stop runner beats all go runners; each is (mu, sigma, tau)."""

    def part(t, mu, sigma, tau):
        return np.exp((sigma / tau) ** 2 / 2 - (t - mu) / tau + special.log_ndtr((t - mu) / sigma - sigma / tau))

    def integrand(t):
        return (
            part(t - ssd, *stop)
            / stop[2]
            * np.prod([special.ndtr((one[0] - t) / one[1]) + part(t, *one) for one in go], axis=0)
        )

    times = np.arange(
        ssd + stop[0] - 40 * stop[1],
        ssd + stop[0] + 12 * stop[1] + 25 * stop[2],
        min(one[1] for one in [*go, stop]) / 4,
    )
    return integrate.trapezoid(integrand(times), times)
