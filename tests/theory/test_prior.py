import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib import InputError, best_bin

scores = st.lists(st.integers(-4, 4), min_size=1, max_size=12)


@given(scores, scores, st.sampled_from([1, 100]), st.floats(0.01, 0.9), st.floats(0.01, 2))
def test_no_threshold_is_better(positive, unlabeled, copies, delta, gamma):
    on_p, on_u = np.repeat(positive, copies), np.repeat(unlabeled, copies)
    noise_p, noise_u = np.sqrt(np.log(4 / delta) / 2 / np.array([len(on_p), len(on_u)]))
    shares = {
        t: (np.mean(on_p >= t), np.mean(on_u >= t)) for t in np.arange(-5, on_p.max() + 0.1, 0.5)
    }
    cost = {t: (u + (1 + gamma) * (noise_p + noise_u)) / p for t, (p, u) in shares.items()}
    limits = [(u + noise_u) / (p - noise_p) for p, u in shares.values() if p > noise_p]

    found = best_bin(on_p, on_u, delta, gamma)
    share_p, share_u = shares[found.threshold]
    assert cost[found.threshold] == pytest.approx(min(cost.values()))
    assert found.value == pytest.approx(share_u / share_p)
    assert found.ceiling == pytest.approx(min([1, *limits]))
    assert 0 <= found.value <= 1


@given(scores, scores)
def test_only_the_order_of_the_scores_matters(positive, unlabeled):
    plain, bent = best_bin(positive, unlabeled), best_bin(np.exp(positive), np.exp(unlabeled[::-1]))
    assert (plain.value, plain.ceiling) == (bent.value, bent.ceiling)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positive": []}, "positive needs one score for each row"),
        ({"unlabeled": [[0.2, 0.8]]}, r"unlabeled needs one score .* shape \(1, 2\)"),
        ({"unlabeled": [np.nan]}, "unlabeled contain NaN"),
        ({"positive": ["high"]}, "array of numbers"),
        ({"delta": 5}, "delta must lie"),
        ({"gamma": 0}, "gamma must be a positive"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        best_bin(**{"positive": [1], "unlabeled": [1]} | change)
