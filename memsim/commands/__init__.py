"""What each command does. The options are in memsim/cli.py."""
