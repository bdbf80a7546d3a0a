# SYMRIG_REQUIRE(PREFIX, PKG-CONFIG-MODULE, DEBIAN-PACKAGE)
AC_DEFUN([SYMRIG_REQUIRE],
	[PKG_CHECK_MODULES([$1], [$2], [],
		[AC_MSG_ERROR([$2 is missing: install the Debian package $3])])])

# SYMRIG_OPTIONAL(NAME, PREFIX, DEBIAN-PACKAGE, PURPOSE, PROBE)
# PROBE sets have_NAME=yes when the library is there. Defines HAVE_PREFIX.
AC_DEFUN([SYMRIG_OPTIONAL],
	[AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $4])], [], [with_$1=auto])
	have_$1=no
	AS_IF([test "$with_$1" != no], [$5])
	AS_CASE([$have_$1,$with_$1],
		[yes,*], [AC_DEFINE([HAVE_$2], [1], [Define to support $4.])],
		[no,yes], [AC_MSG_ERROR([$1 is missing: install the Debian package $3])],
		[no,auto], [AC_MSG_WARN([building without $4: install the Debian package $3])])])

# SYMRIG_OPTIONAL_MODULE(NAME, PREFIX, DEBIAN-PACKAGE, PURPOSE, PKG-CONFIG-MODULE)
AC_DEFUN([SYMRIG_OPTIONAL_MODULE],
	[SYMRIG_OPTIONAL([$1], [$2], [$3], [$4],
		[PKG_CHECK_MODULES([$2], [$5], [have_$1=yes], [:])])])
