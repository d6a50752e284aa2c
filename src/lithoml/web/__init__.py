"""The local web app. Each form builds a command line, which a worker process runs."""
