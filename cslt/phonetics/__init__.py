"""The sound of words: the lexicon, G2P, phone distances, sound-alikes and forced alignment."""
