"""The mechanisms, one short file each. Start with base.py, then window.py."""
