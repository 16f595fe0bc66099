"""What a memory is, what it offers, and how those offers are packed into a request."""
