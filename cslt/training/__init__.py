"""Recipes, and the training of the pipeline's own models."""
