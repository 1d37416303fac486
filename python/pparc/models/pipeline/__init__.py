"""The stages of a trained model, from sentences to decisions."""
