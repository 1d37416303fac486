"""WordNet and VerbNet, as lexicons."""
