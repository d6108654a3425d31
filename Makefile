# Shortcuts that first install what is missing. Plain CMake works too; see CMakePresets.json.
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 120

.PHONY: build demo test test-long test-tools lint lint-tools sanitize fuzz clean

build:
	@scripts/install-packages build report
	@cmake --preset default
	@cmake --build build --target dgwave -j $(JOBS)

demo: build
	build/dgwave run configs/wave.yaml --overwrite
	build/dgwave report configs/wave.out

# Debian has no ObsPy, no pyroomacoustics and too old a scikit-rf, so they go in a virtual environment over the system's packages.
test-tools:
	@scripts/install-packages build report test
	@test -x .venv/bin/pip || /usr/bin/python3 -m venv --system-site-packages .venv
	@.venv/bin/pip install -q 'obspy==1.4.*' 'pyroomacoustics==0.11.*' 'scikit-rf==2.3.*' || echo "Tests that need those packages will skip."

test: test-tools
	@cmake --preset default
	@cmake --build build -j $(JOBS)
	@ctest --preset default

test-long:
	@DGWAVE_LONG_TESTS=1 $(MAKE) --no-print-directory test

sanitize: test-tools
	@scripts/install-packages sanitize
	@cmake --preset sanitize
	@cmake --build build-sanitize -j $(JOBS)
	@ctest --preset sanitize

lint-tools: test-tools
	@scripts/install-packages lint
	@.venv/bin/pip install -q mypy==1.11.2 ruff==0.12.0
	@cmake --preset default

lint: lint-tools
	@scripts/lint

fuzz:
	@scripts/install-packages build sanitize
	@cmake --preset fuzz
	@cmake --build build-fuzz --target dgwave_fuzz -j $(JOBS)
	@tests/fuzz/run $(FUZZ_SECONDS)

clean:
	rm -rf build build-cpu build-fuzz build-sanitize .venv
