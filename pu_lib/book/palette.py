"""The colours and markers of every figure."""

from typing import Any

# Okabe and Ito's palette, which colour-blind readers can tell apart. The first three are
# reserved: PN, PU and NU have the same colour and marker throughout the book.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
ORANGE, PURPLE, SKY, BLACK, GREY = "#E69F00", "#CC79A7", "#56B4E9", "#222222", "#8A8A8A"
OTHERS = BLACK, ORANGE, SKY, PURPLE, GREY  # for all other lines, in turn
LEARNERS: dict[str, dict[str, Any]] = {
    "pn": {"color": BLUE, "marker": "s", "label": "PN"},
    "pu": {"color": VERMILION, "marker": "o", "label": "PU"},
    "nu": {"color": GREEN, "marker": "^", "label": "NU"},
}
POINTS: dict[str, dict[str, Any]] = {
    "positive": {"color": ORANGE, "marker": "P", "edgecolor": BLACK, "linewidth": 0.4, "s": 45},
    "negative": {"color": PURPLE, "marker": "v", "edgecolor": BLACK, "linewidth": 0.4, "s": 45},
    "unlabeled": {"color": GREY, "marker": ".", "linewidth": 0, "s": 40},
}
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}  # theory, thresholds
