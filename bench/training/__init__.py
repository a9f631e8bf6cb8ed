"""Trains the weights that the learned ranker ships with: `python -m bench.training DATA`."""

import os

# Work is spread over processes, and BLAS reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
