"""How alike two photos are."""
