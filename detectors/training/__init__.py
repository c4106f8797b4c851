"""Train detectors: on speech with references, or on transcripts with references."""
