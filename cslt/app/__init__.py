"""The command line and the server: the only place where the pipeline, detectors and simulators meet."""
