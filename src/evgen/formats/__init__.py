"""What both the reader and the generator of a format need to know about it."""
