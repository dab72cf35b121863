"""A syntax tree and its context -> the claims that it could be."""
