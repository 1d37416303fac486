"""Analysers: models that read words, and give tags, a tree and PPs in one pass of the core."""
