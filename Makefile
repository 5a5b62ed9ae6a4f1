# make            builds build/xprobe
# make ARCH=A     cross-builds build/A/xprobe, for ppc64le or arm64
# make check      runs the unit tests; tools/test runs every test
# make bench      measures it beside bpftrace and perf, as root; ROWS=... picks rows
# make install    honours PREFIX and DESTDIR
# make dist       packs the sources into build/xprobe-VERSION.tar.gz
# make deb        builds a Debian package in build
# NO_LIBDEBUGINFOD=1 builds without libdebuginfod's header, and so without downloads.
# No target installs packages.

VERSION := 0.1.0

# Only the command line counts: kernel builders keep an ARCH in their environment.
ifeq ($(origin ARCH),command line)
include tools/lib/cross.mk
endif

BUILD ?= build
TARGET_GCC ?= gcc
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions
CFLAGS ?= -O2 -g
CLANG ?= clang
CLANG_TIDY ?= clang-tidy
PKG_CONFIG ?= pkg-config
TARGET_PKG_CONFIG ?= $(PKG_CONFIG)
# Debian keeps it where an ordinary user's PATH does not look.
BPFTOOL ?= $(or $(shell PATH="$$PATH:/usr/sbin:/sbin"; command -v bpftool),bpftool)

WITHOUT_DEBUGINFOD := $(filter-out 0,$(NO_LIBDEBUGINFOD))
HEADERS := Zydis/Defines.h $(if $(WITHOUT_DEBUGINFOD),,elfutils/debuginfod.h)
LIBRARIES := json-c libbpf libdw libelf liblzma libmd libzstd zlib
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)

# Kept apart from CFLAGS and LDLIBS, which a command line replaces.
PROJECT_CFLAGS := -std=c11 -D_GNU_SOURCE -DXPROBE_VERSION='"$(VERSION)"' $(WARNINGS) \
	-iquote src -iquote . -isystem $(BUILD)/bpf \
	$(CROSS_CFLAGS) $(shell $(TARGET_PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
PROJECT_LDLIBS := $(CROSS_LDFLAGS) $(shell $(TARGET_PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) \
	-lZydis -liberty -pthread
BPF_CFLAGS := -target bpf -O2 -g -Wall -Wextra $(if $(WERROR),-Werror) \
	-fdebug-prefix-map=$(CURDIR)=. -iquote . -iquote vmlinux/x86_64 \
	$(shell $(PKG_CONFIG) --cflags libbpf 2>/dev/null)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

SOURCES := $(sort $(wildcard src/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
SKELETON := $(BUILD)/bpf/runtime.skel.h
SYSTEM_CALLS := $(BUILD)/bpf/system_calls.inc

.PHONY: all bench check clean deb demo dist install prerequisites tidy uninstall unit-programs
.DELETE_ON_ERROR:

all: $(BUILD)/xprobe

$(BUILD)/xprobe: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROJECT_LDLIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c Makefile | $(SKELETON)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

# One source depends on the choice, and is compiled again when the choice changes.
DEBUGINFOD_OBJECTS := $(foreach tree,obj sanitized,$(BUILD)/$(tree)/src/image/debuginfod_library.o)
$(DEBUGINFOD_OBJECTS): private PROJECT_CFLAGS += $(if $(WITHOUT_DEBUGINFOD),-DNO_LIBDEBUGINFOD)
$(DEBUGINFOD_OBJECTS): $(BUILD)/debuginfod.$(if $(WITHOUT_DEBUGINFOD),off,on)

$(BUILD)/debuginfod.on $(BUILD)/debuginfod.off:
	@mkdir -p $(@D)
	@rm -f $(BUILD)/debuginfod.o*
	@touch $@

$(BUILD)/bpf/runtime.bpf.o: bpf/runtime.bpf.c Makefile | prerequisites
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MD -MP -c -o $@ $<

# Linking drops the DWARF, which would otherwise be embedded.
$(SKELETON): $(BUILD)/bpf/runtime.bpf.o $(SYSTEM_CALLS)
	$(BPFTOOL) gen object $(BUILD)/bpf/runtime.o $<
	$(BPFTOOL) gen skeleton $(BUILD)/bpf/runtime.o name runtime_bpf >$@

$(SYSTEM_CALLS): Makefile | prerequisites
	@mkdir -p $(@D)
	{ echo '#include <asm/unistd.h>'; \
		$(CC) $(CROSS_CFLAGS) -E -dM -include asm/unistd.h - </dev/null | sed -nE \
		'/__NR_(syscalls|arch_specific_syscall) /d; s/^#define __NR_([a-z0-9_]+) .*/{"\1", __NR_\1},/p'; } >$@

prerequisites:
	@{ $(PKG_CONFIG) --exists $(LIBRARIES) && command -v $(CLANG) && command -v $(BPFTOOL) && \
		$(CC) $(CROSS_CFLAGS) $(CPPFLAGS) $(CFLAGS) -E $(HEADERS:%=-include %) - </dev/null; } >/dev/null 2>&1 || { \
		echo "A compiler, tool or library that the build needs is missing. On Debian 12:"; \
		echo "  sudo apt-get install" $$(bash -c '. tools/lib/packages.sh; echo $${packages_build[@]}'); \
		echo "NO_LIBDEBUGINFOD=1 builds without libdebuginfod-dev."; \
		exit 1; } >&2

install: $(BUILD)/xprobe
	install -D -m 755 $< '$(DESTDIR)$(BINDIR)/xprobe'
	install -D -m 644 packaging/xprobe.8 '$(DESTDIR)$(DATADIR)/man/man8/xprobe.8'
	install -D -m 644 packaging/xprobe.bash '$(DESTDIR)$(DATADIR)/bash-completion/completions/xprobe'
	install -D -m 644 packaging/xprobe.zsh '$(DESTDIR)$(ZSHDIR)/_xprobe'
	install -D -m 644 packaging/xprobe.fish '$(DESTDIR)$(DATADIR)/fish/vendor_completions.d/xprobe.fish'
	install -D -m 644 README.md '$(DESTDIR)$(DATADIR)/doc/xprobe/README.md'
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/doc/xprobe/docs' docs/*.md

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/xprobe' '$(DESTDIR)$(DATADIR)/man/man8/xprobe.8' \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/xprobe' '$(DESTDIR)$(ZSHDIR)/_xprobe' \
		'$(DESTDIR)$(DATADIR)/fish/vendor_completions.d/xprobe.fish'
	rm -rf '$(DESTDIR)$(DATADIR)/doc/xprobe'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/xprobe-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude=__pycache__ --transform='s,^,xprobe-$(VERSION)/,S' .ci .clang-format .clang-tidy \
		.gitignore Makefile README.md bpf docs packaging src tests tools vmlinux

deb: $(BUILD)/xprobe
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr BINDIR=/usr/bin DATADIR=/usr/share \
		ZSHDIR=/usr/share/zsh/vendor-completions
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

bench: $(BUILD)/xprobe
	tools/bench --xprobe $< $(ROWS)

demo: $(BUILD)/demo/orders

$(BUILD)/demo/orders: tools/demo-program/orders.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -g -o $@ $<

# Unit tests: each tests/unit/*_test.c is a program, linked with a sanitized build of src.
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter %_test.c,$(UNIT_SOURCES)))
UNIT_SHARED := $(patsubst %.c,$(BUILD)/sanitized/%.o,\
	$(filter-out src/cli/main.c %_test.c,$(SOURCES) $(UNIT_SOURCES)))
.SECONDARY: $(UNIT_SHARED) $(UNIT_SOURCES:%.c=$(BUILD)/sanitized/%.o)

unit-programs: $(UNIT_PROGRAMS)

check: $(UNIT_PROGRAMS)
	@status=0; for program in $^; do $$program || status=1; done; exit $$status

$(BUILD)/sanitized/%.o: %.c Makefile | $(SKELETON)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -MD -MP -c -o $@ $<

$(BUILD)/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(UNIT_SHARED)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(PROJECT_LDLIBS) -lcmocka $(LDLIBS)

# xprobe itself under the sanitizers, for trying by hand what the unit tests do not reach.
$(BUILD)/sanitized/xprobe: $(SOURCES:%.c=$(BUILD)/sanitized/%.o)
	$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(PROJECT_LDLIBS) $(LDLIBS)

TIDY_SOURCES := $(SOURCES) $(sort $(shell find tests tools -name '*.c'))
.PHONY: $(TIDY_SOURCES:%=tidy/%) tidy/bpf

tidy: $(TIDY_SOURCES:%=tidy/%) tidy/bpf

$(TIDY_SOURCES:%=tidy/%): tidy/%: $(SKELETON)
	$(CLANG_TIDY) --quiet $* -- $(PROJECT_CFLAGS)

tidy/bpf:
	$(CLANG_TIDY) --quiet bpf/runtime.bpf.c -- $(BPF_CFLAGS)

-include tests/fuzz/fuzz.mk
# The first defines what the others use.
-include tests/fixtures/fixtures.mk $(filter-out %/fixtures.mk,$(sort $(wildcard tests/fixtures/*.mk)))
-include $(wildcard $(BUILD)/bpf/*.d $(BUILD)/*/src/*/*.d $(BUILD)/*/tests/*/*.d)
