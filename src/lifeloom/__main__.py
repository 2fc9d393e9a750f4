"""`python -m lifeloom` is the `lifeloom` command."""

from lifeloom.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
