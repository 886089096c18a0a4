# The user's verbs. harness/offbench/build has a toolchain found or fetched for each config,
# and then builds it with the rules in mk/programs.mk. `make help` lists verbs and variables.

PREFIX ?= /usr/local

.DEFAULT_GOAL := all
include mk/run.mk

# Other software also sets ARCH and CC in the environment, so those count only on the command line.
given = $(if $(filter command,$(origin $1)),$($1))

export OFFBENCH_ARCH := $(or $(call given,ARCH),$(filter sm_% gfx%,$(ARCH)))
export OFFBENCH_CC := $(call given,CC)
export OFFBENCH_LABEL := $(LABEL)
export OFFBENCH_EXTRA_CFLAGS := $(value EXTRA_CFLAGS)
export OFFBENCH_JOBS = $(patsubst -j%,%,$(filter -j%,$(MAKEFLAGS)))

SETUP := PYTHONPATH=harness$${PYTHONPATH:+:$$PYTHONPATH} $(PYTHON) -m offbench.build

.PHONY: all test test-compilers bundle install lint format clean distclean help
.NOTPARALLEL:

all: ## build build/<config>/<program> for CONFIG, or for every usable config
	@$(SETUP) build $(NAMES) $(call option,--programs,$(subst $(comma), ,$(PROGRAMS)))

test: all ## set up, build and run every test (TESTS= gives pytest other arguments)
	@$(SETUP) test -- $(TESTS)

test-compilers: ## fetch the other compilers and check each (TOOLCHAINS= names some)
	@TOOLCHAINS=$(call quote,$(TOOLCHAINS)) $(SETUP) test -- -v harness/tests/compilers/checks.py

bundle: ## pack the programs, their runtimes and the harness for a node with no compiler
	@$(SETUP) bundle $(NAMES) $(if $(filter 1,$(WITH_MPI)),--with-mpi)

install: ## install the same under DESTDIR and PREFIX
	@$(SETUP) install $(NAMES) --prefix $(call quote,$(DESTDIR)$(PREFIX))

lint: ## check formatting, types and likely bugs (FILES= limits it)
	@$(SETUP) lint $(FILES)

format: ## format C and Python (FILES= limits it)
	@$(SETUP) format $(FILES)

clean: ## remove what was built; results and fetched tools stay
	rm -rf build dist

distclean: clean ## remove the fetched tools too
	rm -rf .tools

help: ## show this
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@printf '%s\n' '' \
	    'CONFIG=a,b      $(sort $(basename $(notdir $(wildcard configs/*.mk))))' \
	    'PROGRAMS=a,b    build only these programs' \
	    'ARCH=sm_90      default: that of the GPUs here, or sm_80,sm_90 with none' \
	    'SUITE=quick     quick, default, full or managed' \
	    'DEVICE=0        an OpenMP device number, or host' \
	    'BUDGET=300      seconds for more launches of what is unclear between builds' \
	    'BIND=0          leave the host free to move while a GPU is timed' \
	    'EXTRA_CFLAGS=   more flags, for compiling and linking' \
	    'LABEL=name      build in build/<config>-<name>, beside the plain build' \
	    'CC=a,b          compilers to build side by side, or the one for CONFIG' \
	    'CUDA_PATH=      the CUDA toolkit to try first' \
	    'WITH_MPI=1      put the fetched Open MPI in the bundle' \
	    'FETCH=0         fetch nothing, and print what to install' \
	    'WERROR=1, V=1   warnings are errors; show each command'
