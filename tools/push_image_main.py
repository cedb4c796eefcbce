"""`bazel run //toolchains:push`, whose first arguments are crane's folder and the image."""

import sys
from pathlib import Path

from torchwheel.image.push import main

if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1], "bin/crane"), Path(sys.argv[2]), sys.argv[3:]))
