"""Does a model fit at all? Tests of the whole, of each item and of each person, for any spec."""
