"""What lets a user's own function, or a plain object, run as a memory."""
