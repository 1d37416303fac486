"""Pretrained transformers: where they are found, and their states as vectors in context."""
