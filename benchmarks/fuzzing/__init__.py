"""A fuzzer for the prover: false claims, none of which it may prove. `soundness.py` runs it."""
