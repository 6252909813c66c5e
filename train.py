"""The same as `romme train`."""

import sys

from romme_lab.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
