"""The library in threads and process pools, and on PDFs that would take it down."""

import multiprocessing
import shutil
import zlib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

from evgen import InputError, Workspace
from evgen.system import confined
from tests.builders import EXAMPLES, contents
from tests.gate.projects import CONFIG, arm_list, write

# Enough input that evgen would start workers of its own.
LARGE = {f"vendor/{name}.json": arm_list(name) + " " * (1 << 20) for name in ("Wren", "Lark")}


def sync_in(root):
    Workspace(root).sync()
    return contents(root)


def projects(tmp_path, count, manual=EXAMPLES / "kestrel-1_trm.pdf"):
    roots = [write(tmp_path / str(number), {"evgen.toml": CONFIG, **LARGE}).root for number in range(count)]
    for root in roots:
        shutil.copy(manual, root / "vendor")
    return roots


def test_20_runs_from_4_threads_give_whole_results(tmp_path, corpus):
    first, *others = projects(tmp_path, 21, corpus / "trm/cortex-a72_100095_0003_06.pdf")
    whole = sync_in(first)
    assert len(Workspace(first).pmu("cortex-a72").events) == 84
    with ThreadPoolExecutor(4) as pool:
        assert all(each == whole for each in pool.map(sync_in, others))


def test_threads_can_share_one_workspace_and_picture_its_manual(tmp_path):
    (root,) = projects(tmp_path, 1)
    workspace = Workspace(root)

    def everything(number):
        workspace.sync()
        return workspace.check().ok, len(workspace.report(tmp_path / f"report{number}").pictured)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(everything, range(4))) == [(True, 1)] * 4


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("kind", ["Pool", "ProcessPoolExecutor"])
def test_runs_inside_a_process_pool_give_whole_results(tmp_path, kind, method):
    first, *others = projects(tmp_path, 3)
    context = multiprocessing.get_context(method)
    with context.Pool(2) if kind == "Pool" else ProcessPoolExecutor(2, context) as pool:
        assert list(pool.map(sync_in, others)) == [sync_in(first)] * 2


def inflating_pdf():
    """A few kilobytes, whose one page is 4 GiB of blanks."""
    packer = zlib.compressobj()
    start = packer.compress(b" " * (1 << 24)) + packer.flush(zlib.Z_FULL_FLUSH)
    again = packer.compress(b" " * (1 << 24)) + packer.flush(zlib.Z_FULL_FLUSH)
    stream = zlib.compress(start + again * 255)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>",
        b"<</Length %d/Filter[/FlateDecode/FlateDecode]>>\nstream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"


def test_a_pdf_that_inflates_without_bound_is_refused(tmp_path, evgen):
    workspace = write(tmp_path, {"large.pdf": inflating_pdf()})
    assert evgen("ingest", "large.pdf", status=2).stderr.startswith(
        "evgen: error: large.pdf: this PDF inflates past the limit of 768 MiB"
    )
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="inflates past the limit"):
        pool.submit(workspace.audit, tmp_path / "large.pdf").result()


def test_work_that_never_ends_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(confined, "BASE_SECONDS", 1)
    (tmp_path / "slow.pdf").touch()
    with pytest.raises(InputError, match="more than the limit of 1 s"):
        confined.confined(tmp_path / "slow.pdf", partial(sum, range(1 << 60)))
