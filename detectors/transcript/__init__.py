"""The evidence in a bare transcript, as part of the ONNX graph: words, confidences and times in, columns out.

Training runs the same nodes, both to count its tables and to make its columns.
"""
