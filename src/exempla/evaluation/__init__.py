"""Scores of the methods on a user's photos, by the two papers' measures."""
