"""The jobs that users ask for. Each returns a frozen result, and shows nothing."""
