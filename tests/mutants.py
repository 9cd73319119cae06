"""Do the claims' tests bite? Break a copy of the library in each way below, and run them.

Run it with ``make mutants``. It exits with an error if any fault goes unnoticed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
MUTANTS = {
    "theory/losses.py": [
        ("np.maximum((1 - z) / 2, 0), 1)", "np.maximum((1 - z) / 2, 0), 2)"),
        ("np.maximum((1 - z) / 2, 0), 1)", "np.maximum((1 - 2 * z) / 2, 0), 1)"),
        ("(1 - np.sign(z)) / 2", "(z < 0) * 1.0"),
        ("np.exp(-np.logaddexp(0, z))", "np.exp(-np.logaddexp(0, z - 1))"),
    ],
    "theory/risks.py": [
        ("-pu * prior)", "pu * prior)"),
        ("(-nu * (1 - prior),", "(-nu * prior,"),
        ("U: (nu, pu)", "U: (pu, nu)"),
        ("np.abs(excess), float(constant)", "np.abs(excess), 0.0"),
        ("as_positive / size,", "as_positive / (size + 1),"),
    ],
    "theory/bounds.py": [
        ("(2 * lipschitz * rademacher", "(lipschitz * rademacher"),
        ("confidence / (2 * size)", "confidence / (4 * size)"),
        ("return 2 * deviation_bound", "return deviation_bound"),
        ("2 * (estimation_error + approximation_error)", "2 * estimation_error"),
        ("f = 4 * check_positive", "f = 2 * check_positive"),
        ("@ rows) / len(rows)", "@ rows) / (2 * len(rows))"),
        ("math.sqrt(confidence / 2) + 1", "math.sqrt(confidence / 2)"),
    ],
    "theory/comparison.py": [
        ("(positive + unlabeled) / negative", "(2 * positive + unlabeled) / negative"),
        ("(negative + unlabeled) / positive", "(negative - unlabeled) / positive"),
        ("alpha_star=positive / negative", "alpha_star=negative / positive"),
        ("- 2 * min(positive, negative)", "- min(positive, negative)"),
    ],
    "decide/metrics.py": [
        ("(0, 0, 1, square)", "(0, 0, square, 1)"),
        ("(0, -1, 1, 1)", "(0, 0, 1, 1)"),
        ("(alpha, 0, 1, 0)", "(2 * alpha, 0, 1, 0)"),
        ("np.sqrt(np.multiply(", "np.abs(np.multiply("),
        ("1 / (2 * (1 - p)),", "1 / (4 * (1 - p)),"),
    ],
    "decide/taylor.py": [
        ("value + terms[0] + terms[1]", "value + terms[0]"),
        ("-2 * slope *", "2 * slope *"),
        ("_split_sums(eta * (1 - eta))", "_split_sums(eta)"),
    ],
    "decide/laplace.py": [
        ("_STEP = 0.25", "_STEP = 1.0"),
        ("p * (1 - inside[j]) * factor_out", "p * factor_out"),
        ("utility[0] = none * metric.at_zero +", "utility[0] ="),
    ],
    "decide/counts.py": [("(1 - p, p)", "(p, 1 - p)"), ("1e-19, 1e-15", "1e-19, 1e-3")],
    "decide/rules.py": [
        ("np.sort(eta)[::-1]", "np.sort(eta)"),
        ("scores[k - 1] if k", "scores[0] if k"),
    ],
    "learn/isotron.py": [
        ("w + (y - fitted)", "w - (y - fitted)"),
        (", weights=sizes)", ")"),
        ("X = X @ whitening", "whitening = np.diag(scaler.scale_); X = X @ whitening"),
    ],
    "learn/solvers/cccp.py": [
        ("margins < -1 - KINK", "margins < -KINK"),
        ("lam / 2 * (coef", "lam * (coef"),
    ],
    "learn/solvers/fast.py": [("self.risk.weight / (2 * lam)", "self.risk.weight / lam")],
    "experiments/gaussians.py": [("hinge(-1 - margin)", "hinge(-margin)")],
    "experiments/protocol.py": [("+ (1 - prior) * false_alarms", "+ prior * false_alarms")],
    "experiments/analysis.py": [('== ("prior", "pu")', '!= ("prior", "pu")')],
}


def caught(mutant):
    file, old, new = mutant
    with tempfile.TemporaryDirectory() as folder:
        for name in "pu_lib", "tests/claims":
            shutil.copytree(ROOT / name, Path(folder, name))
        Path(folder, "data").symlink_to(ROOT / "data")
        path = Path(folder, "pu_lib", file)
        source = path.read_text("utf-8")
        assert old in source, f"{file} no longer has {old!r}"
        path.write_text(source.replace(old, new, 1), "utf-8")
        command = [sys.executable, "-m", "pytest", "-xq", "tests/claims"]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        failed = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True
        ).returncode
    if old:
        print("caught  " if failed == 1 else "SURVIVED", f"{file}: {old} → {new}", flush=True)
    return failed == 1


if __name__ == "__main__":
    assert not caught(("__init__.py", "", "")), "The tests fail even without a fault."
    mutants = [(file, *change) for file, changes in MUTANTS.items() for change in changes]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        count = sum(pool.map(caught, mutants))
    print(f"{count} of {len(mutants)} faults were caught.")
    sys.exit(count < len(mutants))
