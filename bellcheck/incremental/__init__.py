"""Auditing a document again, and judging only the formulas that a change can affect.

A formula's judgement is a function of the formula and of what it asks the glossary. `tracing`
records the questions and their answers, and `records` reuses the judgement wherever the answers
are the same. `lines` and `counters` keep the answers the same when text merely moves. None of them
lists the glossary's fields or methods, so a new one is covered as it stands.
"""
