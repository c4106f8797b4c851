"""Noisy text at corpus scale: the simulator's errors, drawn word by word at a chosen rate."""
