"""A spell checker for the mathematics of reinforcement learning."""
