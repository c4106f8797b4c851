"""Builders of the small models that both layers stand on."""
