"""What the papers describe, and the baselines that they compare with.

The composition networks are those of Belinkov, Lei, Barzilay and Globerson (2014), and the tensor
products those of Madhyastha, Carreras and Quattoni (2017).
"""
