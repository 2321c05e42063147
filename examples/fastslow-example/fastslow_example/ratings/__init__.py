"""A new kind of data: ratings of confidence, with all that the analyses need."""
