import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.formats.perf.json_file import parse
from evgen.system.errors import InputError

TEXT = st.text('ab{}[],:"\\\n \u00e9', max_size=6)
VALUES = st.recursive(
    TEXT | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@given(
    st.lists(st.dictionaries(TEXT, VALUES, max_size=4), max_size=4),
    st.sampled_from([None, 0, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_every_span_holds_its_value(objects, indent, line_end, encoding):
    content = json.dumps(objects, indent=indent, ensure_ascii=False).replace("\n", line_end).encode(encoding)
    table = parse(content, Path("t.json"))

    def at(span):
        return json.loads(content[span.start : span.end])

    assert [entry.values for entry in table.entries] == [at(entry.span) for entry in table.entries] == objects
    for entry in table.entries:
        assert entry.line == content[: entry.span.start].count(b"\n") + 1
        members = table.members(entry)
        assert [each.key for each in members] == [at(each.key_span) for each in members] == list(entry.values)
        assert [at(each.value_span) for each in members] == list(entry.values.values())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "t.json:1: not valid JSON"),
        (b'[\n{"a": "1"},\n]', r"t.json:\d: not valid JSON"),
        (b'[\n{"a": NaN}]', "t.json:2: not valid JSON"),
        (b'{"a": "1"}', "t.json:1: .* must be a JSON array"),
        (b'[{},\n"a"]', "t.json:2: each entry must be a JSON object"),
        (b'[\n{"a": "\xff"}]', "t.json:2: not UTF-8"),
        (b'[{"a":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_faults_name_their_line(content, message):
    with pytest.raises(InputError, match=message):
        parse(content, Path("t.json"))
