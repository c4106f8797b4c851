"""What a flagged span might have been, whether to ask the speaker, and what to do with the answer."""
