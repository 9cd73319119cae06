import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from pu_lib import InputError, load_results, plot_comparison
from pu_lib.book.palette import LEARNERS

ROWS = pd.DataFrame(
    [
        {"dataset": dataset, "prior": 0.5, "n_u": n_u, "learner": learner, "error": mean + noise}
        for dataset in ("second", "first")
        for n_u in (40, 10)
        for learner, mean in (("pu", 4 / n_u), ("_mine", 0.2))
        for noise in (-0.03, 0.03)  # so the standard error is 0.03
    ]
)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def bars(curve):
    """The x, the low end and the high end of each error bar."""
    return np.array([[x, low, high] for (x, low), (_, high) in curve[2][0].get_segments()])


def test_the_curves_are_means_with_standard_errors():
    figure = plot_comparison(ROWS)
    assert [panel.get_title() for panel in figure.axes] == ["second", "first"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["PU", "_mine"]
    pu, mine = figure.axes[0].containers
    assert pu[0].get_xydata() == pytest.approx(np.array([[10, 0.4], [40, 0.1]]))
    assert bars(pu) == pytest.approx(np.array([[10, 0.37, 0.43], [40, 0.07, 0.13]]))
    assert pu[0].get_color() == LEARNERS["pu"]["color"] != mine[0].get_color()


def test_one_design_puts_the_learners_side_by_side():
    pu, mine = plot_comparison(ROWS.query("n_u == 10")).axes[0].containers
    assert np.vstack([bars(pu), bars(mine)]) == pytest.approx(
        np.array([[0, 0.37, 0.43], [1, 0.17, 0.23]])
    )


def test_sizes_that_grow_together_share_an_axis():
    panel = plot_comparison(ROWS.assign(n_p=ROWS["n_u"] // 2), x="n_p").axes[0]
    assert panel.containers[0][0].get_xdata().tolist() == [5, 20]


def test_designs_are_never_averaged_together():
    rows = load_results("figure1")
    with pytest.raises(InputError, match="vary in prior and n_u"):
        plot_comparison(rows)
    with pytest.raises(InputError, match="At one value of n_u, the designs differ in prior"):
        plot_comparison(rows, x="n_u")
    assert plot_comparison(rows.query("n_u == 100")).axes[0].get_xlabel() == "class prior"


@pytest.mark.parametrize("rows", [ROWS[:0], ROWS.drop(columns="error"), "folder"])
def test_other_tables_are_refused(rows):
    with pytest.raises(InputError, match="a table from compare_learners"):
        plot_comparison(rows)
