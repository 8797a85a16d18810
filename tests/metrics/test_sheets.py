"""Intel's TMA sheets, on a made-up one."""

from pathlib import Path

import pytest

from evgen.ingest.intel import tma
from evgen.ingest.intel.tma import sheet
from evgen.system.errors import InputError

SHEET = """\
.,,,,Server,,,,,,
Key,Level1,Level2,NEW,SERVER,OLD,Locate-with,Count Domain,Metric Description,Metric Group,Threshold
FE,Top,,,,A.X_PS / #Slots,,,One. Two,Mine,> 0.2
FE,,Left,,A.X:c2:e1,A.X:SUP,,,,,> 0.1 & P; $issueX
FE,,Right,#NA,,B.Y*$PEBS,,,,,
Bottleneck,Share,,,,100 * Left / ##Top + Right,,,,,
Info.Core,Odd,,A.X:novelty,,#NA,,,,,
Info.Core,Loop,,#Loop,,#NA,,,,,
Aux,#Loop,,#Loop + 1,,#NA,,,,,
Aux,#Slots,,6 * TSC,,4 * TSC / 2 if #SMT_on else TSC,,,,,
"""


def read(column, unit="cpu", text=SHEET):
    found = tma.metrics(sheet.parse(text, Path("tma.csv")), {"column": column}, unit, {"A.X", "B.Y"})
    return {each.name: each for each in found}


def test_a_model_inherits_but_a_client_from_no_server():
    assert {name: each.formula for name, each in read("SERVER").items()} == {
        "tma_top": "A.X / (4 * msr@tsc@ / 2 if #SMT_on else msr@tsc@)",
        "tma_left": r"cpu@A.X\,cmask\=2\,edge\=1@",
        "tma_right": "B.Y * B.Y:R",
        "tma_bottleneck_share": "100 * tma_left / (tma_left + tma_right) + tma_right",
    }
    new = read("NEW", "cpu_core")
    assert new["tma_left"].formula == "cpu_core@A.X@k" and "tma_right" not in new
    assert new["tma_bottleneck_share"].formula == "100 * tma_left / tma_left"


def test_a_row_knows_its_place_in_the_tree():
    left = read("OLD")["tma_left"]
    assert (left.parent, left.threshold, left.origins[0].line) == (
        "tma_top",
        "tma_left > 0.1 & tma_top > 0.2",
        4,
    )
    assert left.groups == ("TopdownL2", "tma_L2_group", "tma_issueX", "tma_top_group")


def test_a_row_that_is_not_understood_is_withheld():
    new = read("NEW")
    assert ":novelty" in new["tma_info_core_odd"].withheld and "itself" in new["tma_info_core_loop"].withheld


def test_rows_that_double_are_withheld():
    rows = "".join(f"Aux,#R{n},,,,#R{n + 1} + #R{n + 1},,,,,\n" for n in range(18))
    text = f"{SHEET}{rows}Aux,#R18,,,,A.X,,,,,\nInfo.Core,Huge,,,,#R0,,,,,\n"
    assert "operands" in read("OLD", text=text)["tma_info_core_huge"].withheld


def test_line_ends_and_blanks_make_no_difference():
    assert read("OLD", text=SHEET.replace("\n", " \r\n")) == read("OLD")


@pytest.mark.parametrize(
    ("old", "new", "line"), [("Threshold", "Limit", 2), ("FE,Top,,", "FE,,Top,", 3), ("Mine,", "", 3)]
)
def test_a_malformed_sheet_is_refused_with_its_line(old, new, line):
    with pytest.raises(InputError, match=f"tma.csv:{line}:"):
        read("OLD", text=SHEET.replace(old, new))
