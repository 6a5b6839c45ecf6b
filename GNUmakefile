# `make help` lists the targets. Sources are found by wildcard: there is no list to edit.

CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
BIN := $(BUILD)/bin
# Builds that differ only in how they link share their objects.
OBJ := $(BUILD)/obj
VERSION := $(shell sed -n 's/.*KT_VERSION "\(.*\)"/\1/p' include/ktoll/version.h)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
	$(if $(WERROR),-Werror)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -I.
# Without contraction, floating-point workloads give the same answers on every architecture.
CODE_FLAGS := -pthread -ffp-contract=off $(CFLAGS) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CODE_FLAGS) -ffile-prefix-map="$(CURDIR)"=.
LINK = $(if $(STATIC),harness/packaging/link_static.sh) $(CC) $(CODE_FLAGS) \
	$(if $(STATIC),-static -Wl$(comma)--gc-sections) $(LDFLAGS)
LIBRARIES := -llz4 -lm -lrt $(LDLIBS)

find = $(sort $(shell find $1 -name '$2' $3 2>/dev/null))
objects = $(patsubst %.c,$(OBJ)/%.o,$1)
family_objects = $(call objects,$(call find,workloads/$1,*.c,-not -path '*/programs/*'))
helpers = $(foreach source,$(wildcard workloads/$1/programs/*.c), \
	$(BUILD)/libexec/ktoll/$(basename $(notdir $(source))))

FAMILIES := $(filter-out lib,$(patsubst workloads/%/,%,$(sort $(dir $(wildcard workloads/*/*.c)))))
PROGRAMS := $(BIN)/ktoll $(FAMILIES:%=$(BIN)/ktoll-%)
BASE := $(BUILD)/lib/base.a
RUNNER := $(BUILD)/lib/runner.a
HARNESS := $(BUILD)/lib/harness.a
SHARED := $(BUILD)/lib/family-lib.a

.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY:
.SUFFIXES:
.PHONY: all help clean FORCE
say = @$(if $(V),,printf '  %-5s %s\n' $1 '$@';) mkdir -p $(@D)
Q := $(if $(V),,@)

all: $(PROGRAMS) ## build the programs into build/bin; installs nothing

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{ printf "  %-12s %s\n", $$1, $$2 }'
	@echo 'Settings: CC CFLAGS LDFLAGS PREFIX DESTDIR NO_INSTALL=1 V=1'

clean: ## remove build/
	rm -rf build

# Other flags rebuild everything, so that the build record in a result is true.
record = mkdir -p $(@D) && echo '$1' | cmp -s - $@ || { $2 echo '$1' >$@; }
$(OBJ)/flags: FORCE
	@$(call record,$(filter-out -Werror,$(COMPILE)),$(NEED) --only-name lz4 &&)
$(BUILD)/link-flags: FORCE
	@$(call record,$(strip $(STATIC) $(LDFLAGS) $(LIBRARIES)))

$(OBJ)/%.o: %.c $(OBJ)/flags
	$(call say,CC)
	$(Q)$(COMPILE) $(FILE_FLAGS) -MMD -MP -c $< -o $@

# No test times the harness, so a static link may drop each function of it that is not called.
$(OBJ)/harness/%.o: FILE_FLAGS = -ffunction-sections -fdata-sections
$(OBJ)/harness/base/version.o: FILE_FLAGS = -DKT_BUILD_FLAGS='"$(strip $(CODE_FLAGS))"'

$(BASE): $(call objects,$(wildcard harness/base/*.c)) $(BUILD)/link-flags
$(RUNNER): $(call objects,$(wildcard harness/runner/*.c))
$(HARNESS): $(call objects,$(filter-out harness/base/% harness/runner/% harness/cli/% \
	harness/packaging/%,$(call find,harness,*.c)))
$(foreach family,lib $(FAMILIES), \
	$(eval $(BUILD)/lib/family-$(family).a: $(call family_objects,$(family))))
$(BUILD)/lib/%.a:
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcsD $@ $(filter %.o,$^)

# Commands and tests register themselves, so their objects are linked directly.
$(BIN)/ktoll: $(call objects,$(sort $(wildcard harness/cli/*.c))) $(HARNESS) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(OBJ)/name-of-%.o: harness/runner/family.c $(OBJ)/flags
	$(Q)mkdir -p $(@D) && $(COMPILE) -DKT_FAMILY='"$*"' -c $< -o $@

$(BIN)/ktoll-%: $(OBJ)/name-of-%.o $$(call family_objects,$$*) $(SHARED) $(RUNNER) $(BASE) \
		| $$(call helpers,$$*)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

# workloads/FAMILY/programs/NAME.c is a program that a test executes. It links only what it calls.
helper_inputs = $(call objects,$1) $(BUILD)/lib/family-$(word 2,$(subst /, ,$1)).a $(SHARED)
$(foreach source,$(wildcard workloads/*/programs/*.c), \
	$(eval $(BUILD)/libexec/ktoll/$(basename $(notdir $(source))): \
		$(call helper_inputs,$(source)) $(BASE)))
$(BUILD)/libexec/ktoll/%:
	$(call say,LINK)
	$(Q)$(LINK) $^ -Wl,--as-needed $(LIBRARIES) -o $@

include $(call find,harness tests,rules.mk)
-include $(call find,$(OBJ),*.d)
