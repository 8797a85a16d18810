"""The byte-level editors, on texts of any layout."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.formats.c_source import CFile
from evgen.update import edits, numbers
from evgen.update.commas import FRONT
from evgen.update.libpfm.arrays import Arrays
from evgen.update.perf.file import File
from tests.update.helpers import git_apply

TEXT = st.lists(
    st.sampled_from([b"a", b"b", b"\n", b"\n", b"\r\n", b"\r", b"-- ", b"\xff"]), max_size=40
).map(b"".join)
JSON_SPACE = st.sampled_from(["", " ", "\n", "\r\n\t", " \n\n  "])
C_SPACE = st.one_of(JSON_SPACE, st.sampled_from([" /* a, } */", " // b, }\n", "\n/* c\n d */\n"]))


@given(TEXT, st.lists(st.tuples(st.integers(0, 60), st.integers(0, 3), TEXT), min_size=1, max_size=5))
def test_git_makes_of_a_patch_what_the_edits_do(tmp_path, content, wanted):
    made, position = [], 0
    for gap, length, text in wanted:
        start = min(position + gap // 4, len(content))
        made.append(edits.Edit(start, position := min(start + length, len(content)), text[:12]))
    if (new := edits.apply(content, made)) not in (content, b""):
        name = 'a b"\u00e9.json'
        (tmp_path / name).write_bytes(content)
        git_apply(tmp_path, b"".join(edits.patch(name.encode(), content, made)))
        assert (tmp_path / name).read_bytes() == new


def scattered(draw, space, opener, items, closer, final_comma=False):
    body = ",".join(draw(space) + item + draw(space) for item in items)
    return opener + body + "," * (final_comma and bool(items)) + draw(space) + closer


def random_changes(draw, records, rows, write, change):
    """Make the same changes to `records` and to the plain `rows`, and return those."""
    result = []
    for index in (FRONT, *range(len(rows))):
        if index != FRONT:
            action = draw(st.sampled_from(["keep", "remove", "change"]))
            if action == "remove":
                records.remove(index)
            else:
                result.append(change(index) if action == "change" else rows[index])
        for rank in range(draw(st.integers(0, 2))):
            row, text = write(f"N{index + 1}_{rank}")
            records.insert(index, text, rank)
            result.append(row)
    return result


@given(st.data())
def test_json_of_any_layout_stays_valid(data):
    draw = data.draw
    rows = [
        {"EventName": f"E{n}", "UMask": "0x1", "X": [1, {"}": ","}]} for n in range(draw(st.integers(0, 4)))
    ]
    objects = [
        scattered(
            draw, JSON_SPACE, "{", [f'"{key}":{draw(JSON_SPACE)}{json.dumps(row[key])}' for key in row], "}"
        )
        for row in rows
    ]
    file = File(Path("t.json"), scattered(draw, JSON_SPACE, "[", objects, "]").encode())

    def write(name):
        return {"EventName": name}, file.write({"EventName": name}, 0 if rows else None)

    def change(index):
        keys = st.sampled_from(["AnyThread", "EventName", "UMask", "X", "Z"])
        values = draw(st.dictionaries(keys, st.sampled_from([None, "0x2"]), min_size=1))
        file.set(index, values)
        return {key: value for key, value in (rows[index] | values).items() if value}

    expected = random_changes(draw, file.records, rows, write, change)
    assert json.loads(edits.apply(file.content, file.records.edits())) == expected


@given(st.data())
def test_c_of_any_layout_stays_valid(data):
    draw = data.draw
    rows = [{"name": f'"E{n}"', "code": "1", "desc": '"}"'} for n in range(draw(st.integers(1, 4)))]
    entries = [
        scattered(draw, C_SPACE, "{", [f".{key} = {row[key]}" for key in row], "}", draw(st.booleans()))
        for row in rows
    ]
    content = (
        "arm_entry_t t[]=" + scattered(draw, C_SPACE, "{", entries, "};\n", draw(st.booleans()))
    ).encode()
    array = Arrays(CFile(Path("t.h"), content))["t"]

    def write(name):
        return {"name": f'"{name}"', "code": "2"}, array.write({"name": f'"{name}"', "code": "2"}, 0)

    def change(index):
        keys = st.sampled_from(["code", "desc", "equiv", "modmsk"])
        values = draw(st.dictionaries(keys, st.sampled_from([None, "0"]), min_size=1))
        array.set(index, values)
        return {key: value for key, value in (rows[index] | values).items() if value}

    expected = random_changes(draw, array.records, rows, write, change)
    source = CFile(Path("t.h"), edits.apply(content, array.edits()))
    source.check_syntax()
    after = Arrays(source)["t"]
    assert [after.records.fields(index) for index in range(len(after.entries))] == expected


@pytest.mark.parametrize(
    ("value", "models", "text"),
    [
        (0xA, ["0x1B", "0x02"], "0x0A"),
        (0xA, ["0x11", "0x2"], "0xa"),
        (0x4A4, ["0x0400ull"], "0x04a4ull"),
        (0xB, ["0x4004", "0x01", "0xC0"], "0x0B"),
        (16, ["1"], "16"),
        (16, ["SOME_MACRO"], "0x10"),
    ],
)
def test_a_number_is_written_like_its_neighbours(value, models, text):
    assert numbers.like(value, models, "0x0") == text
