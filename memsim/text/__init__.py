"""What the mechanisms are built on: summarisers, extractors, retrievers and model clients."""
