- id: bellcheck
  name: bellcheck
  description: Check the formulas in notes and papers on reinforcement learning.
  entry: bellcheck audit
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|rst|tex|ipynb)$
  # One process sees all the files, so that one reached through \input is reported once.
  require_serial: true
