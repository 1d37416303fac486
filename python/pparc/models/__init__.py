"""What the two families of models share: their interface, their decisions and their training."""
