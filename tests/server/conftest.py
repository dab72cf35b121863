import sys
from pathlib import Path

# The benchmarks' editor talks to the server here too.
sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
