"""`python -m hipify_rs` runs the program, also where its directory is not on PATH."""

import subprocess
import sys

from ._program import find_program

sys.exit(subprocess.call([find_program(), *sys.argv[1:]]))
