format: jb-book
root: chapters/index
parts:
  - caption: I. Positive and unlabeled data
    numbered: 1
    chapters:
      - file: chapters/setting
      - file: chapters/estimators
      - file: chapters/calibration
      - file: chapters/solving
      - file: chapters/bounds
      - file: chapters/comparison
      - file: chapters/reproduction
      - file: chapters/variances
      - file: chapters/negative
  - caption: II. Metrics and decisions
    numbered: 1
    chapters:
      - file: chapters/metrics
      - file: chapters/utilities
      - file: chapters/computing
      - file: chapters/isotron
  - caption: III. Both together
    numbered: 1
    chapters:
      - file: chapters/ranking
      - file: chapters/prior
      - file: chapters/labelling
      - file: chapters/shortlist
  - caption: Appendices
    chapters:
      - file: chapters/claims
      - file: chapters/errata
      - file: chapters/glossary
      - file: chapters/teaching
      - file: chapters/references
  - caption: The manual
    chapters:
      - file: docs/quickstart
      - file: docs/command-line
      - file: docs/report
      - file: docs/tables
      - file: docs/library
      - file: docs/comparing
      - file: docs/api
      - file: docs/benchmarks
      - file: data/README
      - file: docs/architecture
      - file: docs/extending
