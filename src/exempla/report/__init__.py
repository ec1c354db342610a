"""A result as a page, a contact sheet, a plot, a notebook view or JSON."""
