# Shortcuts that first install what is missing. Plain CMake works too; see CMakePresets.json.
JOBS ?= $(shell nproc)

.PHONY: build demo test lint sanitize clean

build:
	@scripts/install-packages build
	@cmake --preset default
	@cmake --build build --target dgwave -j $(JOBS)

demo: build
	build/dgwave run configs/wave.yaml --overwrite

test:
	@scripts/install-packages build test
	@cmake --preset default
	@cmake --build build -j $(JOBS)
	@ctest --preset default

sanitize:
	@scripts/install-packages build test
	@cmake --preset sanitize
	@cmake --build build-sanitize -j $(JOBS)
	@ctest --preset sanitize

lint:
	@scripts/install-packages build test lint
	@cmake --preset default
	@scripts/lint

clean:
	rm -rf build build-sanitize
