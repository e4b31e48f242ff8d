# For macOS and Arm, where Pynini has no wheel:
#   conda env create -f environment.yml && conda activate wugsmith
name: wugsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pynini>=2.1.7
  - pip
  - pip:
      - --editable .[dev]
