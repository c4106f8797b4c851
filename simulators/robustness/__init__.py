"""Measure what recognition errors cost a translator, and how much of it noisy training data win back."""
