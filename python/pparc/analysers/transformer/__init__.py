"""The analyser whose encoder is a fine-tuned transformer."""
