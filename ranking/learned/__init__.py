"""The default ranker: candidates from everywhere, scored by gradient-boosted trees."""
