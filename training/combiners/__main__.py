import sys
from pathlib import Path

from newsloom.analyser import Analyser
from newsloom.config import Config
from training.combiners.model import ship_model
from training.combiners.streams import Stream
from training.combiners.thresholds import print_thresholds
from training.corpora import splits


def main(corpora: Path) -> None:
    config = Config()
    analyser = Analyser(config)
    streams = [Stream.read(split, analyser) for split in splits(corpora, "train")]
    ship_model(streams, config)
    print_thresholds(streams, config)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
