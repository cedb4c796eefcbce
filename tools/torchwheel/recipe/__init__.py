"""What the core must be told about one project."""
