PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint schema clean

# The main job, on the made-up core's manual and its metrics.
demo: .venv/installed
	rm -rf build/demo && mkdir -p build/demo
	$(BIN)/evgen -C build/demo ingest examples/kestrel-1_trm.pdf examples/arm-telemetry
	$(BIN)/evgen -C build/demo emit --target kernel-c --target libpfm --target perf-json
	$(BIN)/evgen -C build/demo show TALON_STALL
	$(BIN)/evgen -C build/demo show talon_bound

test: .venv/installed
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

schema: .venv/installed
	$(BIN)/python -c 'import json, evgen.catalog.store as s; print(json.dumps(s.schema(), indent=2))' \
		> docs/snapshot.schema.json

clean:
	rm -rf .venv build dist

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	$(BIN)/python -m compileall -q src/evgen/ src/evgen/ingest/ src/evgen/codegen/
	touch $@
