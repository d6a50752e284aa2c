"""What a tool is: its columns and flags, its model and card, and a user's training data."""
