"""A syntax tree and the glossary -> the claims that it could be."""
