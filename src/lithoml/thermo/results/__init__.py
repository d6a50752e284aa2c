"""What is said and drawn of the estimates."""
