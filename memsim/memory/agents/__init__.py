"""Tool rounds, clearing and compaction. A chat with no tools needs nothing from this folder."""
