"""The network that reads a tagged sentence, to find PPs and to rank their candidates."""
