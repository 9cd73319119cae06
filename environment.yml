# From a clone: conda env create -f environment.yml && conda activate pu-book && pu book
name: pu-book
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -e .
