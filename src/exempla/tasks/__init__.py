"""`Library`, and its jobs in a file each. A job returns a frozen result, and shows nothing."""
