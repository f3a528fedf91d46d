# `make deps demo` and `make deps test` work on a fresh Debian or Ubuntu machine.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

# SANITIZE may be 1, thread or fuzz. Changing it builds everything again, unless BUILD changes too.
ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
else ifeq ($(SANITIZE),thread)
SANITIZERS := -fsanitize=thread
else ifeq ($(SANITIZE),fuzz)
SANITIZERS := -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
endif
BUILD ?= build

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
# libdeflate is optional: zlib does its work, more slowly, without it or with DEFLATE= .
DEFLATE = $(shell $(PKG_CONFIG) --exists libdeflate && echo libdeflate)
PACKAGES = zlib libzstd libpcre2-8 libutf8proc $(DEFLATE)
READER_PACKAGES := libdw libelf liblzma libtraceevent expat
# Expanded late, after `deps` has had its turn.
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilibstack -Icmd -I$(BUILD) $(if $(DEFLATE),-DHAVE_LIBDEFLATE) \
	$(shell $(PKG_CONFIG) --cflags libxxhash $(PACKAGES) $(READER_PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(SANITIZERS) $(CFLAGS)
# cmd/common/memory.c sees these fail.
ALLOCATORS := malloc calloc realloc strdup strndup posix_memalign
ALL_LDFLAGS = $(ALLOCATORS:%=-Wl,--wrap=%) $(LDFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm
# libiberty has no pkg-config file.
LIBS_stackcollapse = $(shell $(PKG_CONFIG) --libs $(READER_PACKAGES)) -liberty -ldl
# Nor has Zydis 4.0.
LIBS_stackannotate = $(LIBS_stackcollapse) -lZydis $(shell $(PKG_CONFIG) --libs capstone)

TOOLS := $(basename $(notdir $(wildcard cmd/*.c)))
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
EXAMPLES := $(wildcard contrib/examples/*)
LIB_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard libstack/*/*.c libstack/*/*/*.c))
COMMON_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/common/*.c))
RECORD_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/record/*.c))
OBJECTS := $(LIB_OBJECTS) $(COMMON_OBJECTS) $(RECORD_OBJECTS) $(TOOLS:%=$(BUILD)/cmd/%.o)
PAGES := $(wildcard man/*.[157])
VIEWER_START := libstack/draw/viewer/start.js
VIEWER_BASE := libstack/draw/viewer/viewer.css
VIEWER_STYLES := $(VIEWER_BASE) $(filter-out $(VIEWER_BASE),$(sort $(wildcard libstack/draw/viewer/*.css)))
VIEWER := $(filter-out $(VIEWER_START),$(sort $(wildcard libstack/draw/viewer/*.js))) $(VIEWER_START)

.PHONY: all deps demo pictures test lint bench fuzz install install-compat uninstall dist deb distcheck clean
.DELETE_ON_ERROR:

all: $(PROGRAMS)

$(BUILD)/sanitize-$(SANITIZE).stamp:
	@mkdir -p $(@D) && $(RM) $(BUILD)/sanitize-*.stamp && touch $@

# With `deps` among the goals, nothing is compiled before it, even under -j.
$(OBJECTS): $(BUILD)/%.o: %.c $(BUILD)/sanitize-$(SANITIZE).stamp | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libstack.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/cmd/%.o $(COMMON_OBJECTS) $(BUILD)/libstack.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libstack.a $(LIBS_$*) $(LIBS) $(LDLIBS)

$(BUILD)/bin/stackrecord: $(RECORD_OBJECTS)

# The viewer, as initialisers of arrays. Its modules become one script, so their top-level names
# must differ; comments and indentation are left behind.
TO_ARRAY = od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
EMBEDDED := $(BUILD)/viewer.js.inc $(BUILD)/viewer.css.inc
$(BUILD)/libstack/draw/embed.o: $(EMBEDDED)
$(BUILD)/viewer.js.inc: $(VIEWER)
	@mkdir -p $(@D)
	sed -E 's/^ +//; /^(import |\/\/|\/\*\*$$|\* |\*\/$$|$$)/d; s/^export //' $^ | $(TO_ARRAY) > $@
$(BUILD)/viewer.css.inc: $(VIEWER_STYLES)
	@mkdir -p $(@D)
	sed -E 's/^ +//' $^ | tr -d '\n' | $(TO_ARRAY) > $@

-include $(OBJECTS:.o=.d)

# Only what the other goals need, or everything if there are none. The pictures need the tests' browser.
deps:
	@contrib/install-deps $(patsubst pictures,test,$(filter-out deps,$(MAKECMDGOALS)))

demo: all
	$(BUILD)/bin/stackcollapse --events --unit ns t/fixtures/demo.perf.txt.gz | \
		$(BUILD)/bin/flamesvg --title 'Parsing and checking Go source' -o $(BUILD)/demo.svg
	@echo 'Open $(BUILD)/demo.svg in a browser.'

# The pictures in the README.
PICTURES ?= contrib
pictures: demo
	PATH='$(abspath $(BUILD))/bin':"$$PATH" node t/browser/pictures.js $(BUILD)/demo.svg $(PICTURES)

test: all
	BIN=$(abspath $(BUILD))/bin SANITIZE=$(SANITIZE) t/run $(TESTS)

lint: $(EMBEDDED) | $(filter deps,$(MAKECMDGOALS))
	CC='$(CC)' t/lint $(ALL_CPPFLAGS) -std=c11 $(WARNINGS)

bench: all
	BIN=$(abspath $(BUILD))/bin t/bench/run $(BENCH)

# FUZZ names the targets, if not all; each runs for FUZZ_SECONDS.
fuzz: all
	$(MAKE) CC=clang SANITIZE=fuzz BUILD=build/fuzz build/fuzz/fuzzer
	BIN=$(abspath $(BUILD))/bin t/fuzz/run build/fuzz $(FUZZ)

$(BUILD)/fuzzer: t/fuzz/targets.c $(BUILD)/libstack.a
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS_stackannotate) $(LIBS)

BIN_ROOT = $(DESTDIR)$(BINDIR)
DOC_ROOT = $(DESTDIR)$(DATADIR)/doc/stacktools
COMMANDS = $(notdir $(PROGRAMS))
COMPAT := $(wildcard contrib/compat/*)
page_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
bash_path = $(DESTDIR)$(DATADIR)/bash-completion/completions/$(1)
zsh_path = $(DESTDIR)$(ZSHDIR)/_$(1)

COMPLETIONS = $(foreach kind,bash zsh,$(COMMANDS:%=$(BUILD)/completions/%.$(kind)))
$(BUILD)/completions/%.bash $(BUILD)/completions/%.zsh: $(BUILD)/bin/% contrib/packaging/completions
	@mkdir -p $(@D)
	contrib/packaging/completions bash $< > $(@D)/$*.bash
	contrib/packaging/completions zsh $< > $(@D)/$*.zsh

all: $(COMPLETIONS)

install: all
	install -d '$(BIN_ROOT)' '$(DOC_ROOT)/examples'
	install -m 755 $(PROGRAMS) '$(BIN_ROOT)'
	install -m 755 $(EXAMPLES) '$(DOC_ROOT)/examples'
	$(foreach page,$(PAGES),install -D -m 644 $(page) '$(call page_path,$(page))' &&) true
	$(foreach name,$(COMMANDS),install -D -m 644 $(BUILD)/completions/$(name).bash '$(call bash_path,$(name))' && \
		install -D -m 644 $(BUILD)/completions/$(name).zsh '$(call zsh_path,$(name))' &&) true

install-compat: install
	install -m 755 $(COMPAT) '$(BIN_ROOT)'

# FlameGraph's own scripts may be there under the same names, and stay.
uninstall:
	$(RM) -r '$(DOC_ROOT)'
	$(RM) $(foreach name,$(COMMANDS),'$(BIN_ROOT)/$(name)' '$(call bash_path,$(name))' '$(call zsh_path,$(name))')
	$(RM) $(foreach page,$(PAGES),'$(call page_path,$(page))')
	for name in $(notdir $(COMPAT)); do \
		if grep -qs "^# FlameGraph's name for this" '$(BIN_ROOT)'/$$name; then $(RM) '$(BIN_ROOT)'/$$name; fi; \
	done

VERSION := $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' cmd/common/version.h)
TARBALL := $(BUILD)/stacktools-$(VERSION).tar.gz

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --exclude=node_modules --transform 's,^,stacktools-$(VERSION)/,' \
		Makefile README.md cmd libstack man t contrib .ci .clang-format .clang-tidy

deb: all
	$(RM) -r $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	contrib/packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)

distcheck: dist deb
	+contrib/packaging/distcheck $(TARBALL) $(BUILD)/stacktools_$(VERSION)_*.deb

clean:
	$(RM) -r build
