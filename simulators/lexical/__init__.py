"""The default simulator: remembered errors and sound-alikes are proposed, and a network weighs each in context."""
