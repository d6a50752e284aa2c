"""The minerals and the glass: what is known of each, and how an analysis is named."""
