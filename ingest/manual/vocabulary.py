"""What the titles and the text of a manual are about."""

from pathlib import Path

from evgen.ingest.tables.vocabulary import Vocabulary, words

topics = Vocabulary(Path(__file__).parent)


def is_about_something_else(title: str) -> bool:
    if topics.other_monitor.search(title) or topics.not_a_list.search(title) or topics.signals.search(title):
        return True
    return bool(topics.other_subject.search(title)) and not topics.pmu.search(title)


def names_events(text: str) -> bool:
    """Whether the text speaks of events themselves, and not just of an `event counter` or the like."""
    return bool(words.event.search(topics.event_thing.sub("", text)))
