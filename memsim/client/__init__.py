"""Real models: `Model` on a server, `LocalModel` in this process, and the one that chats use."""
