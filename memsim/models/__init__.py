"""Real language models: calling one, and reading what was recorded of others."""
