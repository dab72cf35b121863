"""The trusted part of the prover. Nothing outside it can make a theorem."""
