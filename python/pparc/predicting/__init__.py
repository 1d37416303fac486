"""A hook's features as text, for a parser in another process."""
