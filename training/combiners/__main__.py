import sys
from pathlib import Path

from newsloom.config import Config
from training.combiners.model import Training

if __name__ == "__main__":
    Training(Path(sys.argv[1]), Config()).ship()
