"""The mechanisms, one file each. Start with full.py, then window.py."""
