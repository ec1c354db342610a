"""Which files are one picture, and which of those is the original."""
