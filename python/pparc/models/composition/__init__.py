"""The composition networks of Belinkov, Lei, Barzilay and Globerson (2014)."""
