# One non-recursive build. A source, a test or a scenario is in it once its file is in the tree,
# and each folder's Makefile.inc has only what is particular to that folder.

AM_CPPFLAGS = -I$(srcdir) -include config.h \
	$(ELF_CFLAGS) $(LIBDW_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(ZSTD_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion -Wshadow \
	-Wstrict-prototypes -Wmissing-prototypes $(WERROR_CFLAGS) $(SANITIZER_FLAGS)
ACLOCAL_AMFLAGS = -I build-aux

folders = base ci cli core docs fixtures fuzz regress
files := $(sort $(shell cd '$(srcdir)' && find $(folders) -type f \
	\( -name '*.c' -o -name '*.sh' -o -name '*.scn' \) ! -name '.*'))
test_files = $(foreach file,$(files),$(if $(findstring /tests/,$(file)),$(file)))
if !HAVE_LIBDW
left_out = $(filter-out core/dwarf/absent.c,$(filter core/dwarf/%,$(files)))
endif
preload = base/process/preload/fork_server
sources = $(filter-out $(test_files) $(left_out) $(preload).c,$(filter %.c,$(files)))

# What libsymrig holds, and what only the programs need.
program_folders = base/process/% base/tools/% cli/commands/% cli/output/% fixtures/% \
	fuzz/generate/% fuzz/hunt/% regress/%
core_sources = $(filter-out $(program_folders),$(filter base/% core/%,$(sources)))
core_objects = $(core_sources:.c=.lo)
harness_objects = $(patsubst %.c,%.o,$(filter $(program_folders),$(sources)))

noinst_LIBRARIES = libharness.a
libharness_a_SOURCES =
libharness_a_LIBADD = $(harness_objects)
libharness_a_DEPENDENCIES = $(harness_objects)
ARFLAGS = cr
OUR_LIBS = libharness.a libcore.la

bin_PROGRAMS = symrig
symrig_SOURCES = cli/main.c
symrig_LDADD = $(OUR_LIBS) $(JANSSON_LIBS)
dist_man_MANS = cli/symrig.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/symrig

objects = $(patsubst %.c,%.o,$(filter-out $(core_sources) cli/main.c docs/%,$(filter %.c,$(files))))
track = -MMD -MP -MT $@ -MF $(basename $@).d
-include $(wildcard $(objects:.o=.d) $(core_objects:.lo=.d))

$(objects): %.o: %.c | config.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(track) -c -o $@ $<

$(core_objects): %.lo: %.c | config.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
		$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(COMPILE) $(track) -c -o $@ $<

# It runs inside a subject, so it takes none of this build's sanitizers or other flags.
$(preload).so: $(preload).c base/process/preload/request.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -std=gnu11 -D_GNU_SOURCE -I$(srcdir) -O2 -Wall -Wextra \
		-Wconversion $(WERROR_CFLAGS) -shared -fPIC -s -o $@ $< -ldl
base/process/fork_server.o: $(preload).so

# In a folder called tests, NAME.c is a Check suite and NAME.sh drives a program. What they share
# lies in support/. Every catalogue scenario is a test too.
support_files = $(foreach file,$(test_files),$(if $(findstring /support/,$(file)),$(file)))
suites = $(patsubst %.c,%.test,$(filter %.c,$(filter-out $(support_files),$(test_files))))
scripts = $(filter %.sh,$(filter-out $(support_files),$(test_files)))
test_tools = core/tests/support/elf_probe core/tests/support/record_addresses
support_objects = $(patsubst %.c,%.o,$(filter-out $(test_tools:=.c),$(filter %.c,$(support_files))))

TESTS = $(ALL_TESTS)
TEST_EXTENSIONS = .test .sh .scn
SH_LOG_COMPILER = bash
SCN_LOG_COMPILER = bash $(srcdir)/fixtures/tests/support/scenario.sh
AM_TESTS_ENVIRONMENT = export SYMRIG='$(abs_builddir)/symrig' SRCDIR='$(abs_srcdir)' \
	BUILDDIR='$(abs_builddir)' CC='$(CC)' SANITIZER_FLAGS='$(SANITIZER_FLAGS)';
# A test can reach the console through this descriptor.
AM_TESTS_FD_REDIRECT = 9>&2

check_LIBRARIES = libtests.a
libtests_a_SOURCES =
libtests_a_LIBADD = $(support_objects)
libtests_a_DEPENDENCIES = $(support_objects)
check_SCRIPTS = $(test_tools)

$(suites): %.test: %.o libtests.a libfuzz.a $(OUR_LIBS)
	$(AM_V_CCLD)$(LINK) $^ $(JANSSON_LIBS) $(CHECK_LIBS)

$(test_tools): %: %.o $(OUR_LIBS)
	$(AM_V_CCLD)$(LINK) $^

if !HAVE_CHECK
$(support_objects) $(suites:.test=.o): no-check
no-check:
	@echo 'make check needs Check: install the Debian package check, and configure again' >&2; exit 1
endif

built = $(objects) $(objects:.o=.d) $(core_objects) $(core_objects:.lo=.o) $(core_objects:.lo=.d) \
	$(addsuffix .libs,$(sort $(dir $(core_objects)))) $(suites) $(test_tools) $(preload).so

include core/Makefile.inc
include fixtures/Makefile.inc
include regress/Makefile.inc
include fuzz/Makefile.inc

# Without the dot, `make dist` would take the folder fuzz for the goal of that name.
EXTRA_DIST = .clang-format .clang-tidy .ci .clusterfuzzlite $(folders:=/.)
# A tree that was built in place has the products among the sources.
dist-hook:
	@cd '$(distdir)' && chmod -R u+w . && rm -rf $(built) $(TEST_LOGS) $(TEST_LOGS:.log=.trs) \
		cli/main.o cli/.deps cli/.dirstamp core/libsymrig.pc fuzz/state

.PHONY: bench bench-reduce coverage
bench: symrig$(EXEEXT)
	@PERF='$(PERF)' $(srcdir)/ci/bench/run .

bench-reduce: symrig$(EXEEXT)
	@$(srcdir)/ci/bench/reduce . $(FAILURES)

coverage:
	MAKEFLAGS= '$(srcdir)/ci/coverage' build-coverage

clean-local:
	@rm -rf $(built)

distclean-local:
	rm -rf build-coverage
