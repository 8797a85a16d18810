"""What the titles and the text of a manual are about."""

from pathlib import Path

from evgen.ingest.tables.vocabulary import Vocabulary

topics = Vocabulary(Path(__file__).parent)


def is_about_something_else(title: str) -> bool:
    if topics.other_monitor.search(title) or topics.not_a_list.search(title):
        return True
    return bool(topics.other_subject.search(title)) and not topics.pmu.search(title)
