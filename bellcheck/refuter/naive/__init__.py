"""The second evaluator: one number at a time, in `Fraction`, with no code from the first."""
