"""What is particular to each vendor's processors."""
