"""The words of a page's furniture."""

from pathlib import Path

from evgen.ingest.tables.vocabulary import Vocabulary

furniture = Vocabulary(Path(__file__).parent)
