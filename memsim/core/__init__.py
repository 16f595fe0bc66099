"""The simulator. Read memory.py, loop.py, session.py and packer.py, then the files in ../memory."""
