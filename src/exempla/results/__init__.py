"""What the tasks return: frozen plain data, with no connection, thread or cache inside."""
