"""Plumbing that every package here shares. None of it is public."""
