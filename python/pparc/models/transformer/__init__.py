"""The transformer ranker: a fine-tuned encoder under a biaffine parser."""
