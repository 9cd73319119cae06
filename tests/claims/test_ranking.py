"""Part III: what the scores of positives and unlabeled rows can show."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import ks_2samp, norm
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from pu_lib import pu_score
from pu_lib.discover.mixture import Mixture
from pu_lib.discover.ranking import learn_ranking
from pu_lib.discover.sample import draw_sample
from pu_lib.discover.sides import Sides


@pytest.mark.claim("ranking-auc")
def test_the_auc_against_unlabeled_rows_gives_the_true_one(found, rng):
    for positives, negatives in (5, 45), (20, 30), (40, 10):
        p, n = rng.integers(2, 8, positives), rng.integers(0, 6, negatives)
        true_auc = np.mean((np.sign(p[:, None] - n) + 1) / 2)
        scores, y = np.r_[p, p, n], np.arange(positives + 50) < positives
        assert pu_score(y, scores, "auc", positives / 50) == pytest.approx(true_auc)
        assert roc_auc_score(y, scores) < true_auc - 0.01
    found(
        "On three finite populations with tied scores, the formula gives the AUC that counting all "
        "pairs of a positive and a negative does. Uncorrected, the AUC against U is too low."
    )


@pytest.mark.claim("ranking-alike")
def test_labelled_and_hidden_positives_score_alike_only_out_of_sample(found, rng):
    truth, y = np.arange(2000) < 800, np.arange(2000) < 400
    X = rng.normal(size=(2000, 5)) + 0.7 * truth[:, None]
    neighbours = KNeighborsClassifier(5)
    sample = draw_sample(X, Sides.of(y), None, np.random.RandomState(0))
    unseen = np.empty(2000)
    unseen[sample.rows] = learn_ranking(sample, neighbours, 0)[1].alone
    seen = neighbours.fit(X, y).predict_proba(X)[:, 1]
    out_of_sample, in_sample = (
        ks_2samp(score[y], score[truth & ~y]).statistic for score in (unseen, seen)
    )
    assert out_of_sample < 0.115 < in_sample  # the test's 1% limit, for 400 rows a side
    found(
        "With five nearest neighbours as the scorer, the distribution functions of 400 labelled and "
        f"400 hidden positives differ by at most {out_of_sample:.2f} out of sample, which is within "
        f"chance, and by {in_sample:.2f} in sample."
    )


@pytest.mark.claim("ranking-likelihood")
def test_the_likelihood_finds_the_curves_shape_but_not_its_height(found):
    def normal(mean, n):
        return norm.ppf((np.arange(n) + 0.5) / n, mean)

    p, u = normal(1.5, 2000), np.r_[normal(1.5, 3000), normal(-1.5, 7000)]
    mixture = Mixture(p, u, np.arange(len(p)))
    prior = mixture.prior().value
    exact = expit(3 * u + logit(0.3))
    miss = np.abs(mixture.calibration(prior, u)(u) - exact).max()
    assert prior == pytest.approx(0.3, abs=0.015)
    assert miss < 0.05

    # A coin keeps half of the positives. The others still score alike, so U is as it was.
    kept = Mixture(p[::2], u, np.arange(len(p) // 2)).prior().value
    assert kept == pytest.approx(prior, abs=0.01)
    found(
        f"For normal scores with a prior of 0.3, the fit gives {prior:.2f}, and its curve is within "
        f"{miss:.2f} of the exact posterior. If only every second one of those rows is really "
        f"positive, the prior is 0.15, and the fit still gives {kept:.2f}."
    )
