"""`python -m didrun`: this process becomes the same command line as the native `didrun`."""

import sys

from . import _native

if __name__ == "__main__":
    _native.main(sys.argv[1:])
