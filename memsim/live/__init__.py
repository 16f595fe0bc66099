"""`LiveChat`: the same loop as `simulate`, played a turn at a time as the chat happens."""
