"""From a user's table to an assemblage: each table is read, and its phases named, once."""
