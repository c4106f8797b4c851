"""Whether to ask the speaker about a flagged span, how, and what to do with the answer."""
