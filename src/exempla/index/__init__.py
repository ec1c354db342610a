"""Compute each photo's features once, and keep them by its content."""
