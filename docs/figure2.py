"""Draw the README's figure from the stored results: ``python docs/figure2.py``."""

from pathlib import Path

import matplotlib.pyplot as plt

from pu_lib import load_results
from pu_lib.book.palette import LEARNERS
from pu_lib.book.style import use_style
from pu_lib.experiments.analysis import curves

use_style()
results = load_results("figure2")
figure, axes = plt.subplots(1, 3, figsize=(7.5, 2))
for ax, name in zip(axes, ("banana", "phoneme", "spambase"), strict=True):
    errors = curves(results[results["dataset"] == name], "n_u")
    for risk, style in LEARNERS.items():
        ax.errorbar(errors.index, errors["mean", risk], errors["sem", risk], **style)
    ax.set(title=name, xlabel="unlabeled rows")
axes[0].set_ylabel("test error")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
