"""Auditing a treebank's PPs, and writing the accepted suggestions back."""
