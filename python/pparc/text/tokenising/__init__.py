"""From raw text to sentences of words."""
