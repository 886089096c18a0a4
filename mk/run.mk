# The verbs that only run programs. The Makefile includes this, and a bundle has it as its Makefile.

PYTHON ?= python3
SUITE ?= default

comma := ,
quote = '$(subst ','\'',$1)'
option = $(if $2,$1 $(call quote,$2))

NAMES := $(foreach config,$(subst $(comma), ,$(CONFIG)),$(call quote,$(config)$(LABEL:%=-%)))

.PHONY: bench compare

bench: ## build what SUITE needs, run it on every device and the host, and write results/<run>/
	@$(PYTHON) ./offbench run --suite $(call quote,$(SUITE)) $(call option,--device,$(DEVICE)) \
	    $(call option,--budget,$(BUDGET)) $(if $(filter 0,$(BIND)),--no-bind) \
	    $(addprefix --config ,$(NAMES))

compare: ## compare the configs of the latest run
	@$(PYTHON) ./offbench compare results/latest
