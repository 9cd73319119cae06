"""Do the claims' tests bite? Break a copy of the library in each way below, and run them.

Each fault must be caught by the tests of the claim that it is listed under. ``make mutants`` tries
them all. ``python tests/mutants.py WORD...`` tries those whose claim or file contains a WORD.
It exits with an error if any fault goes unnoticed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LOSSES, RISKS = "theory/losses.py", "theory/risks.py"
BOUNDS, COMPARISON = "theory/bounds.py", "theory/comparison.py"
METRICS, RULES, TAYLOR = "decide/metrics.py", "decide/rules.py", "decide/taylor.py"
LAPLACE, COUNTS, ISOTRON = "decide/laplace.py", "decide/counts.py", "learn/isotron.py"
CCCP, FAST = "learn/solvers/cccp.py", "learn/solvers/fast.py"
ANALYSIS, GAUSSIANS = "experiments/analysis.py", "experiments/gaussians.py"
TRIALS, DATASETS = "experiments/trials.py", "experiments/datasets.py"
PRIOR, RISK_MODEL = "theory/prior.py", "learn/risk_model.py"
COUNTING, DRAWING = "discover/counting.py", "discover/drawing.py"
INTERVALS = "discover/intervals.py"
VARIANCES, LEADING_TERM = "theory/variances.py", "experiments/leading_term.py"

# For each claim: the file, the text, and what it becomes.
MUTANTS = {
    "niu-settings": [(RISKS, "-pu * prior)", "pu * prior)")],
    "niu-symmetry": [
        (LOSSES, "np.maximum((1 - z) / 2, 0), 1)", "np.maximum((1 - z) / 2, 0), 2)"),
        (LOSSES, "np.maximum((1 - z) / 2, 0), 1)", "np.maximum((1 - 2 * z) / 2, 0), 1)"),
        (LOSSES, "(1 - np.sign(z)) / 2", "(z < 0) * 1.0"),
        (LOSSES, "np.exp(-np.logaddexp(0, z))", "np.exp(-np.logaddexp(0, z - 1))"),
    ],
    "niu-unbiased": [
        (RISKS, "(-nu * (1 - prior),", "(-nu * prior,"),
        (RISKS, "U: (nu, pu)", "U: (pu, nu)"),
        (RISKS, "np.abs(excess), float(constant)", "np.abs(excess), 0.0"),
        (RISKS, "as_positive / size,", "as_positive / (size + 1),"),
    ],
    "niu-theorem-1": [(GAUSSIANS, "hinge(-1 - margin)", "hinge(-margin)")],
    "niu-rademacher": [(BOUNDS, "@ rows) / len(rows)", "@ rows) / (2 * len(rows))")],
    "niu-eq-5-classes": [(BOUNDS, "@ rows) / len(rows)", "@ rows) / len(rows) ** 0.5")],
    "niu-lemma-8": [(BOUNDS, "confidence / (2 * size)", "confidence / (2 * size**2)")],
    "niu-theorems-2-4": [
        (BOUNDS, "(2 * lipschitz * rademacher", "(lipschitz * rademacher"),
        (BOUNDS, "confidence / (2 * size)", "confidence / (4 * size)"),
        (BOUNDS, "return 2 * deviation_bound", "return deviation_bound"),
    ],
    "niu-eq-8": [
        (BOUNDS, "2 * (estimation_error + approximation_error)", "2 * estimation_error"),
        (BOUNDS, "2 * (estimation_error + ", "(estimation_error + "),
    ],
    "niu-consistency": [(RISKS, "-pu * prior)", "-pu * prior / 2)")],
    "niu-corollary-5": [(BOUNDS, "f = 4 * check_positive", "f = 2 * check_positive")],
    "niu-decomposition": [(LOSSES, "np.maximum((1 - z) / 2, 0), 1)", "0 * z, 1)")],
    "niu-theorem-6": [
        (COMPARISON, "(positive + unlabeled) / negative", "(2 * positive + unlabeled) / negative"),
        (COMPARISON, "- 2 * min(positive, negative)", "- min(positive, negative)"),
    ],
    "niu-table-1": [(COMPARISON, "(negative + unlabeled) /", "(negative - unlabeled) /")],
    "niu-alpha-shape": [
        (
            COMPARISON,
            "(positive + unlabeled) / negative",
            "(positive + unlabeled) / (negative + 1)",
        ),
        (COMPARISON, "(positive + unlabeled) /", "(positive + 2 * unlabeled) /"),
    ],
    "niu-theorem-7": [(COMPARISON, "star=positive / negative", "star=negative / positive")],
    "niu-figure-1": [
        (ANALYSIS, '== ("prior", "pu")', '!= ("prior", "pu")'),
        (TRIALS, "+ (1 - prior) * false_alarms", "+ prior * false_alarms"),
        (CCCP, "margins < -1 - KINK", "margins < -KINK"),
        (FAST, "self.risk.weight / (2 * lam)", "self.risk.weight / lam"),
    ],
    "niu-figure-1-nu": [(ANALYSIS, "np.log10(", "np.log(")],
    "niu-section-4": [(CCCP, "lam / 2 * (coef", "lam * (coef")],
    "niu-table-2": [(DATASETS, '"coil2",', "")],
    "niu-pu-beats-pn": [(ANALYSIS, "groupby([axis, by])", "iloc[::2].groupby([axis, by])")],
    "niu-figure-2": [(ANALYSIS, 'excess["mean"] < 0', 'excess["mean"] > 0')],
    "niu-figure-3": [(ANALYSIS, "best == challenger for", 'best == "pu" for')],
    "niu-pu-improves": [(ANALYSIS, "residuals) / (x @ x)", "residuals) / (2 * x @ x)")],
    "niu-nu-flat": [(ANALYSIS, 'rows["risk"] == risk', 'rows["risk"] == "pn"')],
    "niu-crossings-merge": [(BOUNDS, "weight / math.sqrt(size)", "weight / size**0.4")],
    "niu-curves-closer": [(ANALYSIS, 'by])["error"]', 'by])["sampling"]')],
    "dkkn-proposition-1": [
        (METRICS, "(0, 0, 1, square)", "(0, 0, square, 1)"),
        (METRICS, "(0, -1, 1, 1)", "(0, 0, 1, 1)"),
        (METRICS, "np.sqrt(np.multiply(", "np.abs(np.multiply("),
        (METRICS, "1 / (2 * (1 - p)),", "1 / (4 * (1 - p)),"),
    ],
    "dkkn-lemma-1": [
        (BOUNDS, "math.sqrt(confidence / 2) + 1", "math.sqrt(confidence / 2)"),
        (COUNTS, "1e-19, 1e-15", "1e-19, 1e-3"),
    ],
    "dkkn-lower-bound": [
        (METRICS, "return _defined(top / bottom", "return _defined(top / bottom / 2")
    ],
    "dkkn-thresholds": [
        (COUNTS, "(1 - p, p)", "(p, 1 - p)"),
        (LAPLACE, "_STEP = 0.25", "_STEP = 1.0"),
        (LAPLACE, "p * (1 - inside[j]) * factor_out", "p * factor_out"),
        (LAPLACE, "utility[0] = none * metric.at_zero +", "utility[0] ="),
        (RULES, "scores[k - 1] if k", "scores[0] if k"),
    ],
    "dkkn-theorem-1": [(RULES, "np.sort(eta)[::-1]", "np.sort(eta)")],
    "dkkn-theorem-2": [(METRICS, "(alpha, 0, 1, 0)", "(2 * alpha, 0, 1, 0)")],
    "dkkn-lemma-2": [(LAPLACE, "p * (1 - inside[j]) * factor_out", "p * factor_out")],
    "dkkn-lemma-3": [
        (TAYLOR, "value + terms[0] + terms[1]", "value + terms[0]"),
        (TAYLOR, "-2 * slope *", "2 * slope *"),
    ],
    "dkkn-f-beta": [(TAYLOR, "_split_sums(eta * (1 - eta))", "_split_sums(eta)")],
    "dkkn-wrong-model": [(METRICS, "(axis=0) / least)", "(axis=0) / least / 2)")],
    "dkkn-pav": [(ISOTRON, ", weights=sizes)", ")")],
    "dkkn-isotron": [
        (ISOTRON, "w + (y - fitted)", "w - (y - fitted)"),
        (ISOTRON, "axes / np.sqrt(np.maximum(variances, 1e-9))", "np.diag(scaler.scale_)"),
    ],
    "negative-memorising": [
        (RISKS, "np.maximum(negative_part, 0)", "np.abs(negative_part)"),
        (RISKS, "-pu * prior)", "-pu * prior / 2)"),
    ],
    "negative-learner": [
        ("learn/successors.py", "non_negative=True", "non_negative=False"),
        ("learn/solvers/descent.py", "_SMOOTHING = 1e-3", "_SMOOTHING = 1e-2"),
    ],
    "negative-bias": [
        (RISKS, "np.maximum(negative_part, 0)", "negative_part"),
        (RISKS, "np.maximum(negative_part, 0)", "np.maximum(negative_part, 0.01)"),
    ],
    "negative-consistency": [
        (RISKS, "np.maximum(negative_part, 0)", "np.maximum(negative_part, 0.15)"),
        (RISKS, "np.maximum(positive_part, 0) +", "2 * positive_part +"),
    ],
    "negative-prior": [
        (RISKS, "np.maximum(negative_part, 0)", "negative_part"),
        (RISKS, "np.maximum(negative_part, 0)", "np.maximum(negative_part, -0.05)"),
    ],
    "ranking-auc": [("learn/scoring.py", "against_unlabeled - prior / 2", "against_unlabeled")],
    "ranking-alike": [("discover/bags.py", "counts & (home != fold)", "counts")],
    "ranking-likelihood": [("discover/mixture.py", " / priors[..., None] + STRAYS", " + STRAYS")],
    "variances-parabola": [
        (VARIANCES, "a * (1 + mix) ** 2", "a * (1 + mix)"),
        (VARIANCES, "(b - a) / (a + b + c)", "(b - a) / (a + b)"),
    ],
    "variances-leading-term": [
        (LEADING_TERM, "@ inverse)) / 2", "@ inverse))"),
        (LEADING_TERM, "square[1, 1] = chances @ slopes**2", "square[1, 1] = 0"),
    ],
    "variances-boundary": [(LEADING_TERM, "prior * square_p + (1 - prior) * square_n", "square_p")],
    "variances-band": [(VARIANCES, "4 * min(a, b)", "2 * min(a, b)")],
    "variances-budget": [(VARIANCES, "c * mix**2", "c * mix**4")],
    "variances-rule": [(VARIANCES, "if c < room", "if c / 2 < room")],
    "variances-mix": [(RISK_MODEL, "*sizes).mix", "*sizes).mix / 2")],
    "prior-ceiling": [(PRIOR, "share_u[best] / share_p[best]", "share_u[best]")],
    "prior-sample-ceiling": [
        (PRIOR, "(share_u[clear] + noise_u)", "(share_u[clear] - noise_u)"),
        (PRIOR, "ceiling = np.min(", "ceiling = np.max("),
    ],
    "prior-best-bin": [
        (PRIOR, "(share_u + penalty)", "share_u"),
        (PRIOR, "(share_u + penalty)", "(share_u + penalty**4)"),
    ],
    "prior-shift": [(GAUSSIANS, "np.log(prior / (1 - prior))", "np.log(prior)")],
    "labelling-covariance": [(RISKS, "-pu * prior)", "0.0)")],
    "labelling-ranking": [(RISKS, "((1 - nu) * prior, -pu * prior)", "(-prior, prior)")],
    "labelling-ceiling": [(PRIOR, "share_u[best] / share_p[best]", "share_u[best] / share_p[0]")],
    "labelling-invisible": [(PRIOR, "np.argmin(", "np.argmax(")],
    "labelling-weights": [
        (RISKS, "relative / relative.sum()", "relative / size"),
        (RISKS, "return weights / weights.max()", "return np.sqrt(weights)"),
        (RISK_MODEL, "self.mix_, unequal)", "self.mix_)"),
    ],
    "shortlist-recall": [(INTERVALS, "betaincinv(hits + 1, n", "betaincinv(hits + 0.5, n")],
    "shortlist-unbiased": [
        (COUNTING, "* (blocks - 1)", "* blocks"),
        (DRAWING, "rng.integers(edges[:-1], edges[1:])", "edges[:-1]"),
    ],
    "shortlist-chances": [(COUNTING, "* (blocks - 1)", "* blocks")],
    "shortlist-rounds": [(COUNTING, "shares[::-1].cumsum()[::-1]", "shares")],
}


def run_tests(folder, keys):
    """The exit code of these claims' tests, on the library in this folder."""
    marks = [f'claim("{key}")' for key in keys]
    files = [
        file
        for file in sorted((folder / "tests/claims").glob("test_*.py"))
        if any(mark in file.read_text("utf-8") for mark in marks)
    ]
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-xq", "-k", " or ".join(keys), *files],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
    ).returncode


def caught(key, file, old, new):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in "pu_lib", "tests/claims":
            shutil.copytree(ROOT / name, folder / name)
        (folder / "data").symlink_to(ROOT / "data")
        path = folder / "pu_lib" / file
        source = path.read_text("utf-8")
        assert old in source, f"{file} no longer has {old!r}"
        path.write_text(source.replace(old, new, 1), "utf-8")
        failed = run_tests(folder, [key]) == 1  # other codes mean that the tests did not run
    print("caught  " if failed else "SURVIVED", f"{key}, {file}: {old} → {new}", flush=True)
    return failed


if __name__ == "__main__":
    words = sys.argv[1:] or [""]
    chosen = [
        (key, file, old, new)
        for key, mutants in MUTANTS.items()
        for file, old, new in mutants
        if any(word in key or word in file for word in words)
    ]
    if not chosen:
        sys.exit("No mutant's claim or file contains any of those words.")
    if run_tests(ROOT, {key for key, *_ in chosen}):
        sys.exit("The tests fail even without a fault.")
    count = sum(caught(*mutant) for mutant in chosen)
    print(f"{count} of {len(chosen)} faults were caught.")
    sys.exit(count < len(chosen))
