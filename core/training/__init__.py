"""Recipes, batching, the training loop and checkpoints."""
