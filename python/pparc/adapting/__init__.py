"""Adapting a model to a user's text, by distillation or by corrections."""
