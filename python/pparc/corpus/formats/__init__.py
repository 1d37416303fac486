"""Readers and writers of treebanks, PP instances, tables and JSON."""
