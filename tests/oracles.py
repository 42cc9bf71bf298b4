"""Independent brute-force implementations of the models. This module does not use the package."""

import itertools
import math

import numpy as np
from scipy import integrate, interpolate, optimize, special


def sample_unit_vectors(n, d, seed):
    vectors = np.random.default_rng(seed).standard_normal((n, d))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compute_distances(r, u, s, v):
    """Return the distances at zeta = 1 from points (r, u) to points (s, v), which broadcast."""
    chord_squared = ((u - v) ** 2).sum(axis=-1)
    return 2 * np.arcsinh(
        np.sqrt(np.sinh((r - s) / 2) ** 2 + np.sinh(r) * np.sinh(s) * chord_squared / 4)
    )


def compute_distances_at_birth(node, directions, beta, f):
    """Return the distances from a new node of a growing model to all older nodes."""
    birth_radius = f * math.log(node + 1)
    older = beta * f * np.log(np.arange(1, node + 1)) + (1 - beta) * birth_radius
    return compute_distances(older, directions[:node], birth_radius, directions[node])


def compute_nearest_edges(directions, m, beta, f):
    """The edges at T = 0; ``m`` is one number or one for each node."""
    m = np.broadcast_to(m, len(directions))
    return {
        (int(older), node)
        for node in range(len(directions))
        for older in np.argsort(
            compute_distances_at_birth(node, directions, beta, f), kind="stable"
        )[: m[node]]
    }


def make_edge_set(edges):
    pairs = set(map(tuple, np.asarray(edges).tolist()))
    assert len(pairs) == len(edges), "an edge is repeated"
    return pairs


def compute_log_weights(x, R, T):
    return special.log_expit((R - x) / (2 * T))


def compute_inclusion_probabilities(log_p, m):
    """Return the probability that each item is among m drawn without replacement with weights p.

    Each item has an exponentially distributed key with rate p. Item i with key t is drawn if
    fewer than m other keys are below t. Their number is Poisson-binomial, and t is integrated
    out.
    """
    if m >= len(log_p):
        return np.ones_like(log_p)
    ranked = np.sort(log_p)[::-1]
    if m == 2 and ranked[0] - ranked[1] < 10:
        w = special.softmax(log_p)
        return w * (1 + (w / (1 - w)).sum() - w / (1 - w))
    # Items that outweigh the (m + 1)-th by e**30 are certain, however much more they do.
    log_p = np.minimum(log_p - ranked[m], 30.0)
    log_t = np.arange(-special.logsumexp(log_p) - 16, 4.5, 0.25)[:, None]
    cumulative_hazard = np.exp(np.minimum(log_t + log_p, 4.5))
    odds = np.expm1(cumulative_hazard)

    def compute_symmetric_sums(odds):
        """Elementary symmetric sums of the odds of the items before each one."""
        sums = [np.ones_like(odds)]
        for _ in range(m - 1):
            sums.append(np.pad(np.cumsum(odds * sums[-1], axis=1)[:, :-1], ((0, 0), (1, 0))))
        return sums

    before, after = (
        compute_symmetric_sums(odds),
        [s[:, ::-1] for s in compute_symmetric_sums(odds[:, ::-1])],
    )
    fewer_than_m = sum(before[a] * after[b] for a in range(m) for b in range(m - a))
    probability = 0.25 * (
        cumulative_hazard * fewer_than_m * np.exp(-cumulative_hazard.sum(axis=1, keepdims=True))
    ).sum(axis=0)
    assert abs(probability.sum() - m) < 1e-4
    return probability


def integrate_equation_5(R, j, beta, T, d, f):
    """The expected edges of node j, by adaptive quadrature in the paper's own variables."""
    eta = math.gamma(d / 2) / math.gamma((d - 1) / 2) / math.sqrt(math.pi)

    def integrate_over_angle(log_i):
        radial_term = (beta * f * log_i + (2 - beta) * f * math.log(j) - R) / 2

        def evaluate_integrand(log_angle):
            angle = math.exp(log_angle)
            weight = special.expit(-(radial_term + math.log(math.sin(angle / 2))) / T)
            return angle * math.sin(angle) ** (d - 2) * weight

        transition = min(math.log(2) - radial_term, 1.0)
        integral = integrate.quad(
            evaluate_integrand,
            transition - 30,
            math.log(math.pi),
            points=[transition],
            epsabs=0,
            epsrel=1e-6,
        )
        return math.exp(log_i) * integral[0]

    return eta * integrate.quad(integrate_over_angle, 0, math.log(j), epsabs=0, epsrel=1e-6)[0]


def solve_equation_5(j, m, beta, T, d, f, near):
    return optimize.brentq(
        lambda R: integrate_equation_5(R, j, beta, T, d, f) - m, near - 1, near + 1, xtol=1e-6
    )


def compute_reference_distances(theta, beta):
    """The two-dimensional PSO of Papadopoulos et al. (2012), by the law of cosines.

    Row t holds the distances at the birth of node t, and infinity for nodes not yet born.
    Node t is born at r_t = 2 ln t, when an older node s has drifted to beta r_s + (1 - beta) r_t.
    """
    birth_radius = 2 * np.log(np.arange(1, len(theta) + 1))
    x = np.full((len(theta), len(theta)), np.inf)
    for t, r in enumerate(birth_radius):
        older, angle = beta * birth_radius[:t] + (1 - beta) * r, theta[t] - theta[:t]
        cosh = np.cosh(r) * np.cosh(older) - np.sinh(r) * np.sinh(older) * np.cos(angle)
        x[t, :t] = np.arccosh(np.maximum(cosh, 1))
    return x


def compute_reference_edges(theta, m, beta):
    """The edges of the two-dimensional PSO model at T = 0."""
    x = compute_reference_distances(theta, beta)
    return {(int(s), t) for t in range(len(theta)) for s in np.argsort(x[t, :t])[:m]}


def sample_reference_edge_counts(theta, m, beta, T, cutoff, trials, rng):
    """The same model at T > 0: how often node t connects to node s, in ``trials`` graphs.

    ``cutoff(times, m, beta, T)`` gives R_t. A new node draws its edges one by one.
    """
    n, x = len(theta), compute_reference_distances(theta, beta)
    counts = trials * np.tri(n, k=-1)  # the first nodes connect to all older ones
    for t, R in enumerate(cutoff(np.arange(m + 2.0, n + 1), m, beta, T), start=m + 1):
        p = np.tile(special.expit((R - x[t, :t]) / (2 * T)), (trials, 1))
        counts[t] = 0
        for _ in range(m):
            totals = p.cumsum(axis=1)
            chosen = (totals > rng.random((trials, 1)) * totals[:, -1:]).argmax(axis=1)
            counts[t] += np.bincount(chosen, minlength=n)
            p[np.arange(trials), chosen] = 0
    return counts


def compute_reference_cutoff(t, m, beta, T):
    """The paper's closed form for R_t, which needs T < 1 and beta < 1."""
    r = 2 * np.log(t)
    fading = 1 - np.exp(-(1 - beta) * r / 2)
    return r - 2 * np.log(2 * T * fading / (math.sin(T * math.pi) * m * (1 - beta)))


def solve_reference_cutoff(times, m, beta, T):
    """The R_t that the closed form approximates: with it, node t expects m edges.

    It is solved at a few times, with Simpson's rule over birth times and angles.
    """
    log_angle = np.linspace(-20, math.log(math.pi), 600)
    angle = np.exp(log_angle)

    def solve_cutoff(t):
        log_s = np.linspace(0, math.log(t), 60)
        radii = 2 * beta * log_s + 2 * (2 - beta) * math.log(t)
        x = radii[:, None] + 2 * np.log(np.sin(angle / 2))

        def compute_expected_edges(R):
            probability = integrate.simpson(angle * special.expit((R - x) / (2 * T)), x=log_angle)
            return integrate.simpson(np.exp(log_s) * probability, x=log_s) / math.pi

        return optimize.brentq(lambda R: compute_expected_edges(R) - m, -20, 60, xtol=1e-4)

    time_offsets = np.geomspace(1, times[-1], 8)
    curve = interpolate.CubicSpline(
        np.log(time_offsets), [solve_cutoff(m + 1 + offset) for offset in time_offsets]
    )
    return curve(np.log(times - m - 1))


def compute_holonomy_table(radius, theta, geodesic):
    """Re h^i_jk for all triples, from complex arithmetic; 0 if two indices are equal."""
    z = np.exp(1j * theta) * np.tanh(radius / 2)
    if geodesic:
        relative_position = (z - z[:, None]) / (1 - z.conj()[:, None] * z)
    else:
        relative_position = np.exp(1j * (theta - theta[:, None])) * np.tanh(
            (radius - radius[:, None]) / 2
        )
    numerator = 1 - relative_position.conj()[:, :, None] * relative_position[:, None, :]
    i, j, k = np.indices(numerator.shape)
    return np.where((i != j) & (j != k) & (i != k), (numerator / numerator.conj()).real, 0.0)


def compute_plane_distances(radius, theta):
    u = np.column_stack((np.cos(theta), np.sin(theta)))
    return compute_distances(radius[:, None], u[:, None], radius, u)


def enumerate_two_star(radius, theta, R, T, J, geodesic):
    """The pairs, and the probability of every graph; bit b of its index is pair b."""
    n = len(radius)
    pairs = list(itertools.combinations(range(n), 2))
    x, holonomy_real = (
        compute_plane_distances(radius, theta),
        compute_holonomy_table(radius, theta, geodesic),
    )
    energies = []
    for graph in range(2 ** len(pairs)):
        a = np.zeros((n, n))
        for bit, (i, j) in enumerate(pairs):
            a[i, j] = a[j, i] = graph >> bit & 1
        two_star_sum = np.einsum("ijk,ij,ik", holonomy_real, a, a) / 2
        energies.append((a * (x - R)).sum() / 4 + 4 * J / (n - 1) * two_star_sum)
    return pairs, special.softmax(-np.array(energies) / T)


def sample_dense_two_star(radius, theta, R, T, J, geodesic, chains, sweeps, rng):
    """Adjacency matrices from independent heat-bath chains over all pairs."""
    n = len(radius)
    x, holonomy_real = (
        compute_plane_distances(radius, theta),
        compute_holonomy_table(radius, theta, geodesic),
    )
    a = np.zeros((n, n, chains))
    for _ in range(sweeps):
        for i, j in itertools.combinations(range(n), 2):
            energy = (x[i, j] - R) / 2 + 4 * J / (n - 1) * (
                holonomy_real[i, j] @ a[i] + holonomy_real[j, i] @ a[j]
            )
            a[i, j] = a[j, i] = rng.random(chains) < special.expit(-energy / T)
    return a.transpose(2, 0, 1)
