# Man pages, completions, installation and the tarball.

PREFIX ?= /usr/local
CC_FOR_BUILD ?= cc
architecture_of = $(firstword $(subst -, ,$(shell $1 -dumpmachine 2>/dev/null)))
ARCHITECTURE := $(call architecture_of,$(CC))
CROSS := $(filter-out $(or $(call architecture_of,$(CC_FOR_BUILD)),$(ARCHITECTURE)),$(ARCHITECTURE))
DIST := ktoll-$(VERSION)-$(ARCHITECTURE)

# What is installed. These are relative to both $(BUILD) and the prefix.
PROGRAM_NAMES := $(notdir $(PROGRAMS))
EXECUTABLES := $(patsubst $(BUILD)/%,%,$(PROGRAMS) \
	$(foreach family,$(FAMILIES),$(call helpers,$(family))))
MANUALS := $(PROGRAM_NAMES:%=share/man/man1/%.1) \
	$(PROGRAM_NAMES:%=share/bash-completion/completions/%) \
	$(PROGRAM_NAMES:%=share/zsh/site-functions/_%)
# And these keep their places below share/doc/ktoll, so that links between them work.
DOCUMENTS := $(wildcard README.md LICENSE results/README.md results/reference/*) \
	$(call find,harness tests workloads,*.md)

.PHONY: manuals install uninstall dist dist-tree
ifeq ($(CROSS),)
MANUALS_BUILD := $(BUILD)
all manuals: $(MANUALS:%=$(BUILD)/%)
else
# Only programs that run here can describe themselves.
MANUALS_BUILD := build/native
manuals:
	$(Q)$(MAKE) --no-print-directory manuals CC='$(CC_FOR_BUILD)' BUILD=$(MANUALS_BUILD) \
		CFLAGS=-O0 CPPFLAGS= LDFLAGS= LDLIBS= STATIC=
endif

$(BUILD)/tools/manuals: $(call objects,$(sort $(wildcard harness/packaging/*.c))) $(BASE)
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/described/%.json: $(BIN)/%
	$(Q)mkdir -p $(@D) && $< --describe >$@

MANUAL_INPUTS := $(BUILD)/tools/manuals $(PROGRAM_NAMES:%=$(BUILD)/described/%.json)
write_manual = $(Q)mkdir -p $(@D) && $< $1 $* $(BUILD)/described/$*.json \
	$(FAMILIES:%=$(BUILD)/described/ktoll-%.json) >$@
$(BUILD)/share/man/man1/%.1: $(MANUAL_INPUTS)
	$(call write_manual,man)
$(BUILD)/share/bash-completion/completions/%: $(MANUAL_INPUTS)
	$(call write_manual,bash)
$(BUILD)/share/zsh/site-functions/_%: $(MANUAL_INPUTS)
	$(call write_manual,zsh)

# Through the environment, a path may hold spaces and quotes. Some shells leave PREFIX=~/x to us.
expand_home = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(1:~%=%),$1)
install uninstall: export KTOLL_ROOT = $(call expand_home,$(DESTDIR)$(PREFIX))
dist-tree: export KTOLL_ROOT = $(BUILD)/$(DIST)
copy = for file in $4; do install -D -m $1 "$2$$file" "$$KTOLL_ROOT/$3$$file" || exit; done
define install_all
$(Q)$(call copy,755,$(BUILD)/,,$(EXECUTABLES))
$(Q)$(call copy,644,$(MANUALS_BUILD)/,,$(MANUALS))
$(Q)$(call copy,644,,share/doc/ktoll/,$(DOCUMENTS))
endef

install: $(PROGRAMS) manuals ## install the programs, the manual and completions under PREFIX
	$(install_all)
	@echo "Installed ktoll $(VERSION) under $$KTOLL_ROOT"

uninstall: ## remove what install put there
	$(Q)for file in $(EXECUTABLES) $(MANUALS) $(DOCUMENTS:%=share/doc/ktoll/%); do \
		rm -f "$$KTOLL_ROOT/$$file" || exit; done
	$(Q)for directory in "$$KTOLL_ROOT/libexec/ktoll" "$$KTOLL_ROOT/share/doc/ktoll"; do \
		[ ! -d "$$directory" ] || find "$$directory" -type d -empty -delete; done

dist: $(if $(CROSS),,all) ## write build/ktoll-VERSION-ARCH.tar.gz, of static programs
	$(Q)$(MAKE) --no-print-directory dist-tree BUILD=build/dist-$(ARCHITECTURE) STATIC=1 SANITIZE= \
		$(if $(CROSS),,OBJ=build/obj) LDFLAGS='$(strip $(LDFLAGS) -s)'
	$(Q)harness/packaging/archive.sh build/dist-$(ARCHITECTURE)/$(DIST) build/$(DIST).tar.gz

SOURCES = $(wildcard GNUmakefile README.md LICENSE .clang-format .clang-tidy .gitignore \
	.gitattributes .ci harness include tests workloads results/README.md results/reference)

dist-tree: $(PROGRAMS) manuals
	$(Q)rm -rf $(BUILD)/$(DIST) && mkdir -p "$$KTOLL_ROOT/source"
	$(install_all)
	$(Q)cp -R --parents --preserve=mode $(SOURCES) "$$KTOLL_ROOT/source"
	$(Q)harness/packaging/notices.sh "$$KTOLL_ROOT" $(VERSION) $(CC) $(CPPFLAGS) $(LDFLAGS)
