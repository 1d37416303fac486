"""Rankers: models that score a PP's candidate heads, with a tagger and a finder beside them."""
