"""The loop, which takes a memory through a chat a turn at a time, and records each request."""
