"""Measuring what a model does for a parser."""
