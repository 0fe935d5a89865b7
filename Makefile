BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
# Debian's Python, because pytest and the rest come from Debian's packages.
PYTHON ?= /usr/bin/python3
# What `make test` passes to pytest, and `make bench` to bench/run.py.
TESTS ?=
BENCH ?=
# `make test WITH_WINE=` leaves out weft.exe, and so needs neither mingw nor Wine.
WITH_WINE ?= yes
MARKS ?= (slow or not slow)

export WEFT = $(abspath $(BUILD))/weft
MAKEFLAGS += --no-print-directory

.PHONY: all windows demo test test-sanitized lint bench install deb clean

all: $(if $(CMAKE_FLAGS),configure,$(BUILD)/build.ninja)
	@cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: configure
configure $(BUILD)/build.ninja:
	@cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS) || \
		{ echo "If a tool or library is missing, run: tools/install-packages build"; exit 1; }

windows:
	@tools/install-packages build windows
	@$(MAKE) all BUILD=$(BUILD)/windows \
		CMAKE_FLAGS="$(CMAKE_FLAGS) --no-warn-unused-cli --toolchain cmake/windows/toolchain.cmake"
	@cd $(BUILD)/windows && cpack >/dev/null && echo "Made $(BUILD)/windows/$$(ls *.zip)"

demo:
	@tools/install-packages build
	@$(MAKE) all
	$(CC) -O2 -o $(BUILD)/primes examples/c/primes.c
	$(BUILD)/weft record -q -o $(BUILD)/primes.weft -- $(BUILD)/primes
	$(BUILD)/weft report $(BUILD)/primes.weft
	$(BUILD)/weft report $(BUILD)/primes.weft --view top-down

test:
	@tools/install-packages build deb test $(if $(WITH_WINE),windows wine)
	@$(MAKE) all web/node_modules $(if $(WITH_WINE),windows)
	@cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	$(PYTHON) -m pytest -q -n $(JOBS) -m '$(MARKS) $(if $(WITH_WINE),,and not wine)' $(TESTS)

test-sanitized:
	@$(MAKE) test WITH_WINE= BUILD=$(BUILD)/sanitized CMAKE_FLAGS="$(CMAKE_FLAGS) -DWEFT_SANITIZE=ON" \
		MARKS="not slow and not unsanitized" TESTS="--one-in 3 $(TESTS)"

lint:
	@tools/install-packages build deb test bench lint
	@$(MAKE) all web/node_modules windows
	BUILD=$(BUILD) tools/lint

bench:
	@tools/install-packages build deb test bench windows wine
	@$(MAKE) all web/node_modules windows
	$(PYTHON) bench/run.py $(BENCH)

# Only for checking the viewer's page: building it needs no Node.
web/node_modules: web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund && touch node_modules

install: all
	cmake --install $(BUILD) --prefix $(abspath $(PREFIX))

deb:
	@tools/install-packages build deb
	@$(MAKE) all
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
