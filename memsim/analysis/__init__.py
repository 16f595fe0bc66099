"""Reading the record of a run: tables, recall, causes and comparisons."""
