"""The simulator. Read loop.py, session.py and packer.py, then the files in ../memory."""
