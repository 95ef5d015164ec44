"""Features, the tagger, status, their training, and the weights file."""
