"""A result as new files: photos, sidecars and tables. Nothing is ever overwritten."""
