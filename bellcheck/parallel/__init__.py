"""Work on several cores: `tasks` spreads documents or theorems, and `passages` one document."""
