# The libFuzzer targets, which tools/fuzz runs, and the small programs that they resolve probes in.

FUZZ := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -gline-tables-only $(SANITIZERS) -fsanitize-recover=pointer-overflow
FUZZ_SOURCES := $(filter-out tests/fuzz/subject.c,$(sort $(wildcard tests/fuzz/*.c)))
FUZZ_SHARED := $(patsubst %.c,$(FUZZ)/%.o,\
	$(filter-out src/cli/main.c src/run/seccomp.c %_fuzz.c,$(SOURCES) $(FUZZ_SOURCES)))
.SECONDARY: $(FUZZ_SHARED) $(FUZZ_SOURCES:%.c=$(FUZZ)/%.o)

.PHONY: fuzzers
fuzzers: $(patsubst tests/fuzz/%.c,$(FUZZ)/%,$(filter %_fuzz.c,$(FUZZ_SOURCES)))

$(FUZZ)/%.o: %.c Makefile | $(SKELETON)
	@mkdir -p $(@D)
	$(CLANG) $(PROJECT_CFLAGS) $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link -MD -MP -c -o $@ $<

$(FUZZ)/%_fuzz: $(FUZZ)/tests/fuzz/%_fuzz.o $(FUZZ_SHARED)
	$(CLANG) $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(PROJECT_LDLIBS)

# $(call fuzz_subject,NAME,COMPILER AND FLAGS). Without libc or padding, nearly every byte matters.
define fuzz_subject
fuzzers: $(FUZZ)/subjects/$1

$(FUZZ)/subjects/$1: tests/fuzz/subject.c tests/fuzz/fuzz.mk
	@mkdir -p $$(@D)
	$2 -g -Wall -Wextra -Werror -fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/x86_64-linux-gnu \
		-nostdlib -Wl,-e,start,-z,max-page-size=16,-z,noseparate-code,-z,norelro -o $$@ $$<
endef

$(eval $(call fuzz_subject,gcc-O2,gcc -O2))
$(eval $(call fuzz_subject,gcc-O0,gcc -O0 -gdwarf-4 -fdebug-types-section -static))
$(eval $(call fuzz_subject,gcc-lto,gcc -O2 -flto -fcf-protection))
$(eval $(call fuzz_subject,gcc-packed,gcc -Os -gz -shared -fPIC))
$(eval $(call fuzz_subject,clang-O2,clang -O2))
$(eval $(call fuzz_subject,g++,g++ -x c++ -O2))
$(eval $(call fuzz_subject,clang++,clang++ -x c++ -O1))
$(eval $(call fuzz_subject,arm64,aarch64-linux-gnu-gcc -O2))
$(eval $(call fuzz_subject,ppc64le,powerpc64le-linux-gnu-gcc -O2))
