# A Check suite is one file, NAME.c, that defines test_suite(). A .sh test drives the command.
# Every catalogue scenario is a test too.
TEST_EXTENSIONS = .sh .scn
SH_LOG_COMPILER = bash
SCN_LOG_COMPILER = bash $(srcdir)/regress/tests/support/scenario.sh
AM_TESTS_ENVIRONMENT = export SYMRIG='$(abs_builddir)/symrig' SRCDIR='$(abs_srcdir)' \
	BUILDDIR='$(abs_builddir)' CC='$(CC)';
# A test can reach the console through this descriptor.
AM_TESTS_FD_REDIRECT = 9>&2
LDADD = libtests.la $(OUR_LIBS) $(CHECK_LIBS)

check_LTLIBRARIES += libtests.la
libtests_la_SOURCES = regress/tests/support/suite.c regress/tests/support/suite.h
libtests_la_SOURCES += regress/tests/support/resolving.c regress/tests/support/resolving.h
libtests_la_SOURCES += regress/tests/support/perf_bytes.c regress/tests/support/perf_bytes.h

suites =
suites += regress/tests/resolve/altered_files
suites += regress/tests/resolve/api
suites += regress/tests/resolve/explain
suites += regress/tests/resolve/kernel
suites += regress/tests/resolve/modules
suites += regress/tests/resolve/user
suites += regress/tests/base/containers
suites += regress/tests/base/text
suites += regress/tests/base/disk
suites += regress/tests/fixtures/language
suites += regress/tests/fixtures/model
suites += regress/tests/fuzz/draw
suites += regress/tests/fuzz/causes
suites += regress/tests/process/child
suites += regress/tests/scoring/baseline
suites += regress/tests/scoring/judge
suites += regress/tests/subjects/outputs
suites += regress/tests/core/event_names
suites += regress/tests/core/files
suites += regress/tests/core/recording_order
suites += regress/tests/core/recording_fields
suites += regress/tests/core/timeline
suites += regress/tests/core/properties
suites += regress/tests/output/digits
suites += regress/tests/reduce/editing
suites += regress/tests/symbols/demangle
suites += regress/tests/symbols/jit
suites += regress/tests/symbols/kallsyms
suites += regress/tests/symbols/kcore
suites += regress/tests/symbols/table
suites += regress/tests/fuzz/mutator
regress_tests_fuzz_mutator_LDADD = libfuzz.la $(LDADD)

scripts =
scripts += regress/tests/commands/real-kernel.sh
scripts += regress/tests/commands/explain.sh
scripts += regress/tests/commands/manual.sh
scripts += regress/tests/commands/reduce.sh
scripts += regress/tests/commands/reduce-recording.sh
scripts += regress/tests/commands/reduce-perf.sh
scripts += regress/tests/commands/reduce-real.sh
scripts += regress/tests/commands/exports.sh
scripts += regress/tests/commands/resolve.sh
scripts += regress/tests/commands/resolve-public.sh
scripts += regress/tests/commands/resolve-live.sh
scripts += regress/tests/perf.sh
scripts += regress/tests/mutants.sh
scripts += regress/tests/commands/baselines.sh
scripts += regress/tests/commands/diff.sh
scripts += regress/tests/commands/driving-perf.sh
scripts += regress/tests/commands/flagship.sh
scripts += regress/tests/commands/gen.sh
scripts += regress/tests/commands/hunt.sh
scripts += regress/tests/commands/resolve-batches.sh
scripts += regress/tests/commands/docs.sh
scripts += regress/tests/commands/reports.sh
scripts += regress/tests/commands/run.sh
scripts += regress/tests/commands/usage.sh
scripts += regress/tests/commands/stand-ins.sh
scripts += regress/tests/catalogue/controls.sh
scripts += regress/tests/catalogue/elf-files.sh
scripts += regress/tests/catalogue/rules.sh
scripts += regress/tests/catalogue/vary.sh
scripts += regress/tests/elf/architectures.sh
scripts += regress/tests/elf/kernel.sh
scripts += regress/tests/elf/plt.sh
scripts += regress/tests/elf/programs.sh
scripts += regress/tests/fuzz/overnight.sh
scripts += regress/tests/fuzz/replay.sh

check_PROGRAMS += $(suites)
EXTRA_DIST += regress/tests/support/reducing.sh
check_PROGRAMS += regress/tests/support/elf_probe
EXTRA_DIST += regress/tests/support/elf.sh regress/tests/support/symbols.h
TESTS += $(suites) $(scripts) $(CATALOGUE_TESTS)
EXTRA_DIST += $(scripts) regress/tests/support/common.sh

if !HAVE_CHECK
regress/tests/support/suite.lo:
	@echo 'make check needs Check: install the Debian package check, and configure again' >&2; exit 1
endif
EXTRA_DIST += regress/tests/support/scenario.sh regress/tests/support/subjects.sh
