"""The simple models with which the two papers compare theirs."""
