"""What the composition, tensor and context models share: vectors in, weights in the core."""
