"""Build a simulator from nothing, by a recipe. Unlike adapting one, this needs PyTorch."""
