# What `make ARCH=...` changes. The libraries are Debian's for that architecture: its multiarch
# packages if they are installed, else a copy that tools/sysroot keeps. SYSROOT names another.

TRIPLE_x86_64 := x86_64-linux-gnu
TRIPLE_ppc64le := powerpc64le-linux-gnu
TRIPLE_arm64 := aarch64-linux-gnu
TRIPLE := $(or $(TRIPLE_$(ARCH)),$(error ARCH=$(ARCH) is unknown; use x86_64, ppc64le or arm64))

BUILD ?= build/$(ARCH)
TARGET_GCC ?= $(TRIPLE)-gcc
CC := $(TARGET_GCC)

ifneq ($(filter-out clean uninstall,$(or $(MAKECMDGOALS),all)),)
ifeq ($(shell command -v $(firstword $(CC))),)
$(error $(firstword $(CC)) is missing. On Debian 12: sudo apt-get install gcc-$(subst _,-,$(TRIPLE)))
endif
ifndef SYSROOT
SYSROOT := $(if $(wildcard /usr/lib/$(TRIPLE)/pkgconfig/libdw.pc),/,\
	$(or $(shell tools/sysroot $(ARCH)),$(error there are no $(ARCH) libraries to build against)))
endif
endif

SYSROOT := $(strip $(SYSROOT))
CROSS_CFLAGS := --sysroot=$(SYSROOT)
CROSS_LDFLAGS := --sysroot=$(SYSROOT) -Wl,-rpath-link,$(SYSROOT)/usr/lib/$(TRIPLE)
TARGET_PKG_CONFIG = PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_PATH= \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLE)/pkgconfig:$(SYSROOT)/usr/share/pkgconfig $(PKG_CONFIG)
