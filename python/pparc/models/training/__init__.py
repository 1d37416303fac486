"""What models learn from, and the loops that train them."""
