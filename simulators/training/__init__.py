"""Builders for `cslt build`: a whole simulator, which needs PyTorch, and the offsets of its confusion costs."""
