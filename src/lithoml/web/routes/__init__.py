"""The app's pages and requests, a module for each part."""
