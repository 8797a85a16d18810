import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.system import json_text
from evgen.system.errors import InputError

texts = st.text('a"\\/~,:[]{}\né', max_size=4)
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
)


def in_order(value, pointer=""):
    yield pointer, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from in_order(inner, f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}")


@given(values)
def test_every_pointer_has_its_line(value):
    text = json.dumps(value, indent=1)
    starts = [n for n, line in enumerate(text.split("\n"), 1) if line.strip()[0] not in "]}"]
    expected = dict(zip((pointer for pointer, _ in in_order(value)), starts, strict=True))
    assert json_text.pointer_lines(text) == expected
    assert json_text.pointer_lines(text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n}', "f:[23]: not valid JSON"),
        ('{\n"a": 1,\n"a": 2}', "f:3: the key 'a' has two values"),
        ('{\n"a": 1,\n"b": "\\ud800"}', "f:3: .*half a character"),
        ("[" * 100_000, "nested too deeply"),
        ("1" * 5000, "too many digits"),
    ],
    ids=range(5),
)
def test_faults_are_input_errors(text, message):
    with pytest.raises(InputError, match=message):
        json_text.parse(text, Path("f"))
