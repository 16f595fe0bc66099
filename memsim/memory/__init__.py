"""The mechanisms, one short file each. Start with full.py, then window.py."""
