"""Entry point: `python main.py` and the `detscope` command both start here."""

from cli.garbage import sparing_imports
from cli.interrupts import interruptible


def main() -> None:
    with interruptible(), sparing_imports():
        from cli import app  # Only now, so that Ctrl + C is heard while the libraries load.

        app.main()


if __name__ == "__main__":
    main()
