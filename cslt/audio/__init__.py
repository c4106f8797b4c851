"""Reading sound, finding the speech in it, and making more of it."""
