"""Work on plain text: words, the extractor of facts, and the indexes that a search uses."""
