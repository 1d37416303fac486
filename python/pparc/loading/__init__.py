"""Opening saved files, describing them, and choosing the model for a text."""
