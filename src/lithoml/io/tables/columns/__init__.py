"""What each column holds, and in which unit."""
