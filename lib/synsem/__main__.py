"""`python -m synsem`."""

from synsem.cli import main

if __name__ == "__main__":
    main()
