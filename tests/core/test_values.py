import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Counters, Encoding
from evgen.formats.text import ascii_line, c_comment
from evgen.model.encoding import Config, EncodingError, pack
from evgen.model.naming import derive_name, make_derived_names_unique, natural_key, slug
from evgen.vendors.arm import arch_events, cores
from tests.builders import event

terms = st.dictionaries(st.sampled_from(["umask", "cmask", "offcore_rsp"]), st.integers(0, 2**64 - 1))
numbers = st.sets(st.integers(0, 31))


@given(st.integers(0, 0xFFFF), terms)
def test_an_encoding_survives_its_text(code, others):
    encoding = Encoding(event=code, **others)
    assert Encoding.parse(str(encoding)) == encoding
    assert dict(encoding) == {"event": code} | {name: value for name, value in others.items() if value}


@pytest.mark.parametrize(
    "text", ["", "event", "event=", "event=010", "event=-1", "event=1,event=2", "a=1;b=2"]
)
def test_an_unclear_encoding_is_refused(text):
    with pytest.raises(ValueError, match="is not an encoding"):
        Encoding.parse(text)


@given(numbers, numbers, numbers)
def test_counters_survive_their_text(general, fixed, free):
    counters = Counters.parse(str(Counters(general, fixed, free)))
    assert tuple(map(set, (counters.general, counters.fixed, counters.free))) == (general, fixed, free)


def test_counters_are_written_as_runs_and_masked_as_in_the_kernel():
    counters = Counters([0, 1, 2, 3, 5], [1])
    assert (str(counters), counters.mask) == ("0-3,5,fixed1", 0x2_0000_002F)


FIELDS = {"event": "config:0-7,21", "umask": "config:8-15,40-47", "ldlat": "config1:0-15"}


def test_a_split_field_takes_its_low_bits_first():
    assert pack(Encoding(event=0x1C4, umask=0x102, ldlat=4), FIELDS) == Config(0x100_0020_02C4, 4)


@pytest.mark.parametrize("encoding", [Encoding(event=0x200), Encoding(event=1, cmask=1)])
def test_packing_never_loses_a_bit(encoding):
    with pytest.raises(EncodingError):
        pack(encoding, FIELDS)


@pytest.mark.parametrize("name", ["Cortex-A15", "ARMv7_Cortex_A15", "armv7-ca15", "cortex a15"])
def test_a_core_is_known_by_any_of_its_names(name):
    assert cores.by_name("armv8-ca72").id == "cortex-a72"
    assert cores.by_name(name) == cores.by_midr("0x412fc0f3") == cores.by_id("cortex-a15") is not None


@pytest.mark.parametrize(
    ("core", "code", "name"),
    [
        ("cortex-a9", 0x08, "INST_RETIRED"),
        ("cortex-a9", 0x40, None),
        ("cortex-a15", 0x1D, "BUS_CYCLES"),
        ("cortex-a72", 0x40, "L1D_CACHE_RD"),
        ("cortex-a72", 0x4004, None),
        ("neoverse-n2", 0x4004, "CNT_CYCLES"),
        ("a64fx", 0x40, None),
        ("dsu", 0x11, None),
        ("arm1176", 0x00, None),
    ],
)
def test_the_architecture_names_only_what_it_defines(core, code, name):
    defined = arch_events.defined_events(cores.by_id(core)).get(code)
    assert (defined and defined.name) == name


def test_derived_names_are_readable_and_do_not_depend_on_order():
    assert (
        derive_name("Counts the number of cycles that the write buffer is full.", 1)
        == "CYCLES_WRITE_BUFFER_FULL"
    )
    assert derive_name("\u2014", 0x4A) == "EVENT_4A"
    twins = [event("STALL", code, derived=True) for code in (0x60, 0x61)]
    assert [each.name for each in make_derived_names_unique(twins)] == ["STALL_60", "STALL_61"]


def test_ids_and_revisions():
    assert [slug("Neoverse N2"), slug("Cortex-R52+"), slug("../x")] == [
        "neoverse-n2",
        "cortex-r52-plus",
        "x",
    ]
    assert natural_key("1.9") < natural_key("1.10")


@given(st.text(st.sampled_from("*/?\\\n\x1b\u00e9\uff0a\uff0f a")))
def test_text_cannot_leave_a_c_comment(text):
    comment = c_comment(text)
    assert comment.isascii() and comment.isprintable() and ascii_line(comment) == comment
    assert not any(each in comment for each in ("*/", "/*", "??"))


@given(
    st.lists(
        st.tuples(st.sampled_from(["event", "umask", "cmask", "config"]), st.integers(0, 17)), min_size=1
    )
)
def test_terms_may_be_written_in_any_order_but_not_twice(pairs):
    text = ",".join(f"{name}={value:#x}" for name, value in pairs)
    if len(dict(pairs)) < len(pairs):
        with pytest.raises(ValueError, match="is not an encoding"):
            Encoding.parse(text)
    else:
        parsed, built = Encoding.parse(text), Encoding(**dict(pairs))
        assert (str(parsed), [*parsed.items()]) == (str(built), [*built.items()])
