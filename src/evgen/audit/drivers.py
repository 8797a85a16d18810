"""Audits the tables in Linux's drivers, each against the CPUs that the driver uses it for."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from evgen.catalog import Catalog
from evgen.compare.reference import evidence
from evgen.formats.kernel import DriverSource
from evgen.formats.table import traits_of
from evgen.ingest import kernel_c
from evgen.model import PMU_ID, Cpu, Pmu
from evgen.model.diagnostic import RULES, Diagnostic, Finding
from evgen.model.driver import Driver
from evgen.system.errors import EvgenError, InputError, unknown
from evgen.system.workers import run_all
from evgen.vendors import BY_NAME, known_cpu, vendor_of


def audit(sources: Sequence[DriverSource], catalog: Catalog, pmu: str | None) -> list[Finding] | None:
    """None if `pmu` is given, and no table is for that CPU."""
    if pmu and not (catalog.has(pmu) or known_cpu(pmu)):
        raise EvgenError(unknown("PMU", pmu, catalog.ids()))
    found: list[Diagnostic] = []
    drivers: list[Driver] = []
    for source in sources:
        try:
            reading = kernel_c.read(source, pmu)
        except InputError as error:
            found.append(Diagnostic.of(error, "not-checked"))
        else:
            drivers += reading.drivers
            found += reading.diagnostics
    groups = list(_by_pmu(drivers, catalog, pmu).items())
    if pmu and not groups and not found:
        return None
    sizes = [catalog.size(each) if each and catalog.has(each) else 0 for each, _ in groups]
    found += [each for part in run_all(partial(_faults, catalog), groups, sizes) for each in part]
    audited = {os.path.abspath(file) for source in sources for file in source.files}
    paths = {path for path in {each.place.path for each in found} if os.path.abspath(path) in audited}
    return [each.finding() for each in dict.fromkeys(found) if each.place.path in paths]


def _by_pmu(drivers: Sequence[Driver], catalog: Catalog, only: str | None) -> dict[str | None, list[Driver]]:
    own = [catalog.load(each).cpu for each in catalog.ids() if not known_cpu(each)]
    chosen = only and (known_cpu(only) or catalog.load(only).cpu)
    groups: dict[str | None, list[Driver]] = {}
    for driver in drivers:
        if not chosen or vendor_of(chosen).name == driver.vendor:
            for pmu_id in _users(driver, own):
                if only in (None, pmu_id) or driver.cpu is None:
                    groups.setdefault(pmu_id, []).append(driver)
    return groups


def _users(driver: Driver, own: Sequence[Cpu]) -> Sequence[str | None]:
    vendor = BY_NAME[driver.vendor]
    if driver.cpu is None or re.fullmatch(PMU_ID, driver.cpu):
        return [driver.cpu]
    cpus = (*vendor.known().values(), *(each for each in own if vendor_of(each) is vendor))
    return [cpu.id for cpu in cpus if any(vendor.overlap(driver.cpu, each) for each in cpu.cpu_ids)] or [None]


def _faults(catalog: Catalog, group: tuple[str | None, list[Driver]]) -> list[Diagnostic]:
    pmu_id, drivers = group
    pmu = catalog.load(pmu_id) if pmu_id and catalog.has(pmu_id) else None
    # Most models have several CPU ids, with the same tables.
    distinct = dict.fromkeys(each._replace(start=drivers[0].start, cpu=pmu_id) for each in drivers)
    found = [fault for each in distinct for fault in BY_NAME[each.vendor].driver_faults(each, pmu)]
    if pmu:
        return list(_weighed(found, pmu))
    if pmu_id:
        message = "no source is ingested, so the tables are checked only against the architecture"
        starts = {each.start.path: each.start for each in reversed(drivers)}.values()
        found += [Diagnostic("not-compared", each, message, pmu=pmu_id) for each in starts]
    return found


def _weighed(found: Sequence[Diagnostic], pmu: Pmu) -> Iterator[Diagnostic]:
    """Only the vendor's word, or a correction, makes a difference an error."""
    copies = (each for each in pmu.sources if not traits_of(each.document).by_vendor)
    documents = {event.origins[0].document for source in copies for event in source.events}
    proofs = {each.origins[0]: evidence(each) for each in pmu.events} if found else {}
    for each in found:
        proof = each.evidence and proofs.get(each.evidence, each.evidence)
        is_weak = proof and proof.document in documents and RULES[each.rule or ""].severity == "error"
        yield each._replace(rule="sources-disagree" if is_weak else each.rule, evidence=proof)
