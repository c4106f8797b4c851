"""Tokens, edit alignment, n-grams and word times."""
