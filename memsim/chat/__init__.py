"""Messages, conversations, counting, and the examples."""
