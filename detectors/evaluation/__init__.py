"""Score detectors and their questions against references, and draw the curves."""
