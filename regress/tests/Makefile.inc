# A Check suite is one file, NAME.c, that defines test_suite(). A .sh test drives the command.
# Every catalogue scenario is a test too.
TEST_EXTENSIONS = .sh .scn
SH_LOG_COMPILER = bash
SCN_LOG_COMPILER = ./symrig run
AM_TESTS_ENVIRONMENT = export SYMRIG='$(abs_builddir)/symrig' SRCDIR='$(abs_srcdir)' \
	BUILDDIR='$(abs_builddir)' CC='$(CC)';
LDADD = libtests.la $(OUR_LIBS) $(CHECK_LIBS)

check_LTLIBRARIES += libtests.la
libtests_la_SOURCES = regress/tests/support/suite.c regress/tests/support/suite.h

suites =
suites += regress/tests/base/containers
suites += regress/tests/base/text
suites += regress/tests/base/disk

scripts =

check_PROGRAMS += $(suites)
TESTS += $(suites) $(scripts) $(CATALOGUE_TESTS)
EXTRA_DIST += $(scripts) regress/tests/support/common.sh

if !HAVE_CHECK
regress/tests/support/suite.lo:
	@echo 'make check needs Check: install the Debian package check, and configure again' >&2; exit 1
endif
