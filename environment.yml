# The development environment. `python3 scripts/dev.py` builds it; conda and mamba read it too.
name: ufa
channels:
  - conda-forge
dependencies:
  - python 3.12.*
  - qgis 3.44.*
  # Unpinned, an old sqlite overwrites GDAL's library and qgis_process does not start.
  - sqlite >=3.45
  # qgis_process links to it even when the solver picks MKL.
  - libopenblas
  - libgdal-arrow-parquet
  - libgdal-xls
  # What the QGIS installers ship.
  - numpy
  - pandas
  - scipy
  - shapely
  - pyarrow
  - matplotlib-base
  - pillow
  - charset-normalizer
  # The worker's learning packages.
  - scikit-learn
  - scikit-fuzzy
  - gensim
  - lightgbm
  # The worker's imagery and text packages. Unpinned, torchvision solves to a mismatched release.
  - pytorch 2.10.* cpu*
  - torchvision 0.25.* cpu*
  - libopencv * headless*
  - py-opencv
  - ultralytics
  - timm
  - transformers
  - safetensors
  # Development only.
  - babel
  - bandit
  - holidays
  - mypy
  - openpyxl
  - pip
  - pytest
  - pytest-xdist
  - ruff
