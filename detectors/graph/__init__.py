"""The detector's arithmetic, as parts of one ONNX graph: evidence in, calibrated probabilities out.

Each part is a record of its weights that adds its own nodes to a graph. Training runs the same nodes.
"""
