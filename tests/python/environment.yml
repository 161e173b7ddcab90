channels: [conda-forge]
dependencies:
  - python=3.11
  - dask-core
  - distributed
  - mypy
  - pandas
  - pip
  - polars
  - pyarrow
  - pytest
  - python-duckdb
  - ruff
  - scikit-build-core
