"""Real servers, a browser and a network guard, for tests, benchmarks and `make stack`."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
