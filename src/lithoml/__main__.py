"""Makes `python -m lithoml` the same as `lithoml`."""

from lithoml.cli.main import main

if __name__ == "__main__":
    main()
