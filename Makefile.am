# One non-recursive build. Each top-level folder lists its own files in a Makefile.inc.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir) -include config.h \
	$(ELF_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(ZSTD_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion -Wshadow \
	-Wstrict-prototypes -Wmissing-prototypes $(WERROR_CFLAGS) $(SANITIZER_FLAGS)
COMPRESSION_LIBS = $(ZLIB_LIBS) $(LZMA_LIBS) $(ZSTD_LIBS)

# Everything of ours that the command and the tests link, users before what they use.
OUR_LIBS = libhunt.la libregress.la libfixtures.la libcore.la libtools.la libbase.la

noinst_LTLIBRARIES = $(OUR_LIBS)
check_LTLIBRARIES =
check_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .ci ci docs

bin_PROGRAMS = symrig
symrig_SOURCES = cli/main.c
symrig_LDADD = $(OUR_LIBS)
dist_man_MANS = cli/symrig.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/symrig

include base/Makefile.inc
include core/Makefile.inc
include fixtures/Makefile.inc
include regress/Makefile.inc
include regress/tests/Makefile.inc
include fuzz/Makefile.inc

.PHONY: coverage
coverage:
	MAKEFLAGS= '$(srcdir)/ci/coverage' build-coverage

distclean-local:
	rm -rf build-coverage
