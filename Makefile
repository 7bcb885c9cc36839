# A front for the CMake presets. Each target first installs what it lacks.
.PHONY: build demo test bench wheel lint configure

build: configure
	cmake --build --preset default

demo: configure
	cmake --build --preset default --target wideload
	@scripts/demo

test: build
	ctest --preset default --parallel "$$(nproc)" --output-junit results.xml --test-output-size-passed 65536
	@.tools/python/bin/python scripts/skipped.py build/results.xml

bench: configure
	cmake --build --preset default --target wideload-bench
	build/wideload-bench

wheel:
	@scripts/setup
	scripts/wheel

lint: configure
	@scripts/setup lint
	scripts/lint

configure:
	@scripts/setup
	cmake --preset default --log-level=WARNING
