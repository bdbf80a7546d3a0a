libhunt_la_SOURCES =
libhunt_la_SOURCES += fuzz/draw/actions.c
libhunt_la_SOURCES += fuzz/draw/contents.c
libhunt_la_SOURCES += fuzz/draw/dice.h
libhunt_la_SOURCES += fuzz/draw/draft.h
libhunt_la_SOURCES += fuzz/draw/draw.c fuzz/draw/draw.h
libhunt_la_SOURCES += fuzz/draw/images.c
libhunt_la_SOURCES += fuzz/draw/provisions.c
libhunt_la_SOURCES += fuzz/draw/samples.c
libhunt_la_SOURCES += fuzz/hunt/causes.c fuzz/hunt/causes.h
libhunt_la_SOURCES += fuzz/hunt/command.c
libhunt_la_SOURCES += fuzz/hunt/failure.c fuzz/hunt/failure.h
libhunt_la_SOURCES += fuzz/hunt/hunt.c fuzz/hunt/hunt.h
libhunt_la_SOURCES += fuzz/hunt/known.c fuzz/hunt/known.h
libhunt_la_SOURCES += fuzz/hunt/signature.c fuzz/hunt/signature.h

# To add a fuzz target, add its file here.
EXTRA_libfuzz_la_SOURCES =
EXTRA_libfuzz_la_SOURCES += fuzz/targets/bundle.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/demangle.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/elf.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/jit.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/kallsyms.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/kcore.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/names.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/perf_data.c
EXTRA_libfuzz_la_SOURCES += fuzz/targets/scenario.c
fuzz_targets = $(EXTRA_libfuzz_la_SOURCES:.c=)

check_LTLIBRARIES += libfuzz.la libreplay.la
libfuzz_la_SOURCES = fuzz/support/mutator.c fuzz/support/mutator.h
libfuzz_la_SOURCES += fuzz/support/parts.c fuzz/support/parts.h
libfuzz_la_SOURCES += fuzz/support/target.c fuzz/support/target.h
libreplay_la_SOURCES = fuzz/support/replay.c

# An engine brings its own main(). Without one, a target replays the files that it is given.
fuzz_main = $(if $(LIB_FUZZING_ENGINE),,libreplay.la)
FUZZ_LINKER = $(CC) $(CFLAGS)

$(fuzz_targets): %: %.lo libfuzz.la $(fuzz_main) $(OUR_LIBS)
	$(AM_V_CCLD)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(FUZZ_LINKER) -pthread \
		$(SANITIZER_FLAGS) $(LDFLAGS) -o $@ $^ $(LIB_FUZZING_ENGINE)

check_PROGRAMS += fuzz/support/make_seeds
fuzz_support_make_seeds_LDADD = $(OUR_LIBS)

# fuzz/seeds/TARGET/ and fuzz/seeds/TARGET.dict
fuzz_dictionaries = $(wildcard $(srcdir)/fuzz/dictionaries/*.dict)
fuzz/seeds: fuzz/support/make_seeds$(EXEEXT) $(catalogue) $(fuzz_dictionaries)
	$(AM_V_GEN)rm -rf $@ $@.new && $< $(srcdir)/fixtures/catalogue $@.new && \
		cp $(fuzz_dictionaries) $@.new && mv $@.new $@

check_SCRIPTS = $(fuzz_targets) fuzz/seeds
CLEANFILES += $(fuzz_targets)
EXTRA_DIST += fuzz/build fuzz/coverage fuzz/dictionaries fuzz/driver fuzz/oss-fuzz \
	fuzz/overnight fuzz/findings

.PHONY: fuzz fuzz-targets clean-fuzz
fuzz-targets: $(fuzz_targets)

FUZZ_OPTIONS = --minutes 2
fuzz:
	$(srcdir)/fuzz/overnight --builds fuzz/builds --state fuzz/state $(FUZZ_OPTIONS)

clean-local: clean-fuzz
clean-fuzz:
	rm -rf fuzz/seeds fuzz/builds
