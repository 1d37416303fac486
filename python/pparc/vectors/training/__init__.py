"""Making word vectors from text."""
