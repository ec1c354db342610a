"""How good a take is, beside the other takes of its scene."""
