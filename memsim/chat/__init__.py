"""Messages, conversations, their test questions, counting, and the examples."""
