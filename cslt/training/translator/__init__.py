"""Translators of your own, trained by fairseq."""
