"""The client for a real model: `Model`, the server behind it, and the cache of its replies."""
