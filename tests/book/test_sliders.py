"""Each slider's curves, read back through the drawn axes, against formulas written out here."""

import itertools
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from scipy.stats import poisson_binom
from sklearn.isotonic import IsotonicRegression

# matplotlib draws a label as outlines, after a comment that holds its text.
DRAWING = """figure => ({
    ticks: ["x", "y"].map(axis => [...figure.querySelectorAll(`g[id^=${axis}tick]`)].flatMap(tick => {
        const label = tick.innerHTML.match(/<!-- (.*) -->/);
        return label ? [[+tick.querySelector("use").getAttribute(axis), label[1]]] : [];
    })),
    curves: [...figure.querySelectorAll(`g[id^=${figure.id}-] path`)].map(p => p.getAttribute("d")),
})"""


def in_axis_units(pixels, ticks):
    """A logarithmic axis gives the exponent."""
    places, labels = zip(*ticks, strict=True)
    values = [float(re.sub(r".*\^\{|\}.*", "", label).replace("−", "-")) for label in labels]
    return np.polyval(np.polyfit(places, values, 1), pixels)


def drawn(figure):
    drawing, curves = figure.evaluate(DRAWING), []
    for outline in drawing["curves"]:
        pixels = np.array(re.findall(r"-?[\d.]+", outline), float).reshape(-1, 2).T
        curves.append(list(map(in_axis_units, pixels, drawing["ticks"])))
    return curves


def positions(visit, chapter):
    """Yield the values that the sliders show and the curves: untouched, then moved, then back."""
    figure = visit(f"chapters/{chapter}.html", 1280).locator("figure.movable")
    sliders = figure.locator("input").all()
    start = [int(slider.input_value()) for slider in sliders]
    ends = [int(slider.get_attribute("max")) for slider in sliders]
    for position in [start, *itertools.product(*[(0, end // 3, end) for end in ends]), start]:
        for slider, step in zip(sliders, position, strict=True):
            if int(slider.input_value()) != step:
                slider.fill(str(step))
        shown = [
            float(text.replace(",", "")) for text in figure.locator("output").all_inner_texts()
        ]
        yield shown, drawn(figure)


def test_the_conditional_ramp_risk(visit):
    for (eta,), ((t, risk), (best, least)) in positions(visit, "calibration"):
        assert (t[0], t[-1]) == pytest.approx((-3, 3), abs=0.01)
        assert risk == pytest.approx(0.5 - (2 * eta - 1) * np.clip(t, -1, 1) / 2, abs=0.003)
        assert least == pytest.approx(min(eta, 1 - eta), abs=0.003)
        assert (best[0], best[-1]) == pytest.approx((1, 3) if eta > 0.5 else (-3, -1), abs=0.01)


def test_the_two_alphas(visit):
    for (n_p, n_n, n_u), curves in positions(visit, "comparison"):
        for (prior, exponent), sign in zip(curves, (1, -1), strict=True):
            own, other = (prior / n_p**0.5, (1 - prior) / n_n**0.5)[::sign]
            expected = np.log10((own + n_u**-0.5) / other)
            visible = np.abs(expected) < 1.4  # the first drawing stops at the axes' edge
            assert exponent[visible] == pytest.approx(expected[visible], abs=0.01)
            assert visible.any()


def test_the_parabola_of_variances(visit):
    for (prior, n_p, n_n, n_u), ((mix, curve), (best, stem)) in positions(visit, "variances"):
        a, b, c = prior**2 / n_p, (1 - prior) ** 2 / n_n, 1 / n_u
        # The curve can be steep, so allow for a tenth of a pixel sideways.
        near = mix + np.array([[-0.001], [0], [0.001]])
        expected = (a * (1 + near) ** 2 + b * (1 - near) ** 2 + c * near**2) / (a + b)
        visible = expected[1] < 1.95  # the first drawing stops at the axes' edge
        within = (expected.min(axis=0) - 0.005 < curve) & (curve < expected.max(axis=0) + 0.005)
        assert within[visible].all()
        assert visible.any()
        assert best == pytest.approx((b - a) / (a + b + c), abs=0.002)
        assert stem == pytest.approx([0, 1 - (b - a) ** 2 / (a + b + c) / (a + b)], abs=0.003)


def expected_f(eta, k, beta):
    if k == 0:
        return np.prod(1 - eta)
    hits, misses = np.arange(k + 1)[:, None], np.arange(len(eta) - k + 1)
    chances = poisson_binom(eta[:k]).pmf(hits) * poisson_binom([*eta[k:], 0]).pmf(misses)
    return np.sum(chances * (1 + beta**2) * hits / (beta**2 * (hits + misses) + k))


def test_the_expected_f_measure(visit):
    for (beta, n), (exact, rough, peak) in positions(visit, "computing"):
        eta = ((np.arange(n)[::-1] + 0.5) / n) ** 6
        sizes = np.arange(len(eta) + 1)
        truth = np.array([expected_f(eta, k, beta) for k in sizes])
        first_order = (1 + beta**2) * np.r_[0, eta.cumsum()] / (beta**2 * eta.sum() + sizes)
        for curve, expected in (exact, truth), (rough, first_order):
            assert np.interp(sizes / n, *curve) == pytest.approx(expected, abs=0.01)
        assert peak[0] == pytest.approx(truth.argmax() / n, abs=0.001)
        assert peak[1] == pytest.approx([0, truth.max()], abs=0.002)


def test_isotrons_link(site, visit, tmp_path):
    notebook = nbformat.read(site.folder / "_sources/chapters/isotron.ipynb", 4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    last = next(i for i, source in enumerate(code) if "rows_2d =" in source)
    script = [*code[: last + 1], "np.savez('rows', X=rows_2d, y=labels_2d)"]
    (tmp_path / "chapter.py").write_text("\n".join(script), "utf-8")
    subprocess.run([sys.executable, "chapter.py"], cwd=tmp_path, check=True, capture_output=True)
    X, y = np.load(tmp_path / "rows.npz").values()

    for (iterations,), ((score, probability),) in positions(visit, "isotron"):
        w, fitted = np.zeros(2), np.ones(len(y))
        for _ in range(int(iterations)):
            w += (y - fitted) @ X / len(y)
            link = IsotonicRegression(out_of_bounds="clip").fit(X @ w, y)
            fitted = link.predict(X @ w)
        # The link has steep steps, so allow for a tenth of a pixel sideways.
        low, high = (link.predict((score + shift) * np.std(X @ w)) for shift in (-0.002, 0.002))
        assert np.all((low - 0.003 <= probability) & (probability <= high + 0.003))
        assert np.ptp(score) > 5
