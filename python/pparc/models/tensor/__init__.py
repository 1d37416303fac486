"""The tensor products of Madhyastha, Carreras and Quattoni (2017)."""
