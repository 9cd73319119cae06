"""Speed and accuracy beside the alternatives. `make benchmarks` reruns them into docs/."""

import os

for _variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS":
    os.environ[_variable] = "1"
