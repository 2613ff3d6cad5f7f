# SPDX-License-Identifier: BSD-3-Clause
AC_INIT([Plumbline], [0.1.0], [], [plumbline])
AC_CONFIG_SRCDIR([lib/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJDUMP], [objdump])
PKG_PROG_PKG_CONFIG

AS_CASE([$host], [x86_64-*linux* | aarch64-*linux*], [],
  [AC_MSG_ERROR([Plumbline runs on x86-64 and AArch64 Linux, not on $host])])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([analysis],
  [AS_HELP_STRING([--disable-analysis], [build hpcrun alone, without hpcstruct, hpcprof and hpcview])],
  [], [enable_analysis=yes])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors, and check the signal path])])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build all but hpcrun with ASan and UBSan])])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
# The check reads compiler output, so like -Werror it is for our builds rather than a site's.
AS_IF([test "$enable_werror" = yes], [AM_PATH_PYTHON([3.9])])
AM_CONDITIONAL([CHECK_SIGNAL_PATH], [test "$enable_werror" = yes])
AS_IF([test "$enable_sanitizers" = yes],
  [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_CFLAGS])

# PLUMBLINE_NEED(VARIABLE, HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE), for libraries with no .pc file
AC_DEFUN([PLUMBLINE_NEED],
  [AC_CHECK_HEADER([$2], [], [AC_MSG_ERROR([$2 is missing; on Debian, install $5])])
   AC_CHECK_LIB([$3], [$4], [AC_SUBST([$1_LIBS], [-l$3])],
     [AC_MSG_ERROR([lib$3 is missing; on Debian, install $5])])])
# PLUMBLINE_NEED_PKG(VARIABLE, MODULES, DEBIAN-PACKAGES)
AC_DEFUN([PLUMBLINE_NEED_PKG],
  [PKG_CHECK_MODULES([$1], [$2], [],
     [AC_MSG_ERROR([$2 is missing; on Debian, install $3, or pass --disable-analysis])])])

# The analysis reads x86-64 code on any machine.
AS_IF([test "$host_cpu" = x86_64 || test "$enable_analysis" = yes],
  [PLUMBLINE_NEED([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeInstruction], [libzydis-dev])])
PLUMBLINE_NEED([HWLOC], [hwloc.h], [hwloc], [hwloc_topology_set_components], [libhwloc-dev])
AC_CHECK_HEADER([libunwind.h], [],
  [AC_MSG_ERROR([libunwind.h is missing; on Debian, install libunwind-dev])])
# The runtime loads libunwind itself, and first from here, whatever the program's library path says.
libunwind_dir=`$PKG_CONFIG --variable=libdir libunwind 2>/dev/null`
AC_DEFINE_UNQUOTED([LIBUNWIND_DIR], ["${libunwind_dir:+$libunwind_dir/}"], [Where libunwind is])

have_pfm=no have_papi=no
AC_CHECK_HEADER([perfmon/pfmlib_perf_event.h], [AC_CHECK_LIB([pfm], [pfm_initialize], [have_pfm=yes])])
AC_CHECK_HEADER([papi.h], [AC_CHECK_LIB([papi], [PAPI_library_init], [have_papi=$have_pfm])])
AS_IF([test $have_pfm = no],
  [AC_MSG_NOTICE([libpfm4 is missing (on Debian, libpfm4-dev), which turns off native event names and PAPI presets])],
  [test $have_papi = no],
  [AC_MSG_NOTICE([PAPI is missing (on Debian, libpapi-dev), which turns off presets such as PAPI_TOT_CYC])],
  [AC_DEFINE([HAVE_PAPI], [1], [Whether PAPI is there]) AC_SUBST([PAPI_LIBS], [-lpapi])])
AM_CONDITIONAL([LIBPFM], [test $have_pfm = yes])
AM_CONDITIONAL([PAPI], [test $have_papi = yes])

AC_PROG_LN_S
AC_ARG_VAR([FC], [Fortran compiler, for the module of the program's API])
AC_CHECK_PROGS([FC], [gfortran flang ifx])
AS_IF([test -z "$FC"], [AC_MSG_NOTICE([no Fortran compiler, so plumbline.f90 is installed without its module])])
AM_CONDITIONAL([FORTRAN_MODULE], [test -n "$FC"])

AS_IF([test "$enable_analysis" = yes], [
  AC_OPENMP
  AC_SEARCH_LIBS([sqrt], [m])
  PLUMBLINE_NEED_PKG([ELFUTILS], [libdw libelf], [libdw-dev])
  PLUMBLINE_NEED_PKG([INFLATE], [libdeflate libzstd], [libdeflate-dev and libzstd-dev])
  AC_SEARCH_LIBS([dlopen], [dl])
  PLUMBLINE_NEED_PKG([LIBXML], [libxml-2.0], [libxml2-dev])
  PLUMBLINE_NEED_PKG([SQLITE], [sqlite3 >= 3.38], [libsqlite3-dev])
  PLUMBLINE_NEED_PKG([JANSSON], [jansson >= 2.13], [libjansson-dev])
  PLUMBLINE_NEED_PKG([MICROHTTPD], [libmicrohttpd >= 0.9.59], [libmicrohttpd-dev])
  PLUMBLINE_NEED_PKG([EXPORT], [libprotobuf-c >= 1.3 zlib], [libprotobuf-c-dev and zlib1g-dev])
  AC_CHECK_PROGS([PROTOC_C], [protoc-c protoc])
  AS_IF([test -z "$PROTOC_C"],
    [AC_MSG_ERROR([protoc-c is missing; on Debian, install protobuf-c-compiler, or pass --disable-analysis])])
  PLUMBLINE_NEED([IBERTY], [libiberty/demangle.h], [iberty], [cplus_demangle], [libiberty-dev])
])

AC_ARG_ENABLE([page],
  [AS_HELP_STRING([--disable-page], [build hpcview without the viewer's page, for which a checkout needs npm])])
page=none PAGE_DIR=hpcview/page
AS_IF([test "$enable_analysis" != yes || test "$enable_page" = no], [],
  [test -f "$srcdir/hpcview/web/bundle/page.html"], [page=ready PAGE_DIR='$(srcdir)/hpcview/web/bundle'],
  [npm --version >/dev/null 2>&1 && node -e 'process.exit(+(parseInt(process.versions.node) < 18))'],
  [page=build],
  [AC_MSG_NOTICE([Node.js 18 or npm is missing (on Debian, nodejs and npm), which turns off the viewer's page and the HTML export; a release tarball needs neither])])
AS_IF([test "$enable_page" = yes && test $page = none], [AC_MSG_ERROR([the page was asked for, but cannot be built])])
AC_SUBST([PAGE_DIR])
AM_CONDITIONAL([PAGE], [test $page != none])
AM_CONDITIONAL([BUILD_PAGE], [test $page = build])


# Only hpcprof-mpi needs an MPI. Its wrapper is asked for flags, so that one compiler builds all.
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out hpcprof-mpi even if there is an MPI])],
  [], [with_mpi=check])
AC_ARG_VAR([MPICC], [the compiler wrapper of the MPI that hpcprof-mpi is for])
AC_ARG_VAR([MPI_CFLAGS], [compiler flags for that MPI, if its wrapper has no -show])
AC_ARG_VAR([MPI_LIBS], [linker flags for it, likewise])
have_mpi=no
AS_IF([test "$enable_analysis" = yes && test "$with_mpi" != no], [
  AC_CHECK_PROGS([MPICC], [mpicc])
  AS_IF([test -n "$MPICC" && test -z "$MPI_CFLAGS$MPI_LIBS"], [
    for word in `$MPICC -show 2>/dev/null | tr -d \"`; do
      AS_CASE([$word],
        [-I?*], [MPI_CFLAGS="$MPI_CFLAGS $word"],
        [-L?* | -l?* | -Wl,* | -pthread], [MPI_LIBS="$MPI_LIBS $word"])
    done])
  AC_MSG_CHECKING([for an MPI to build hpcprof-mpi with])
  kept_CPPFLAGS=$CPPFLAGS kept_LIBS=$LIBS
  CPPFLAGS="$MPI_CFLAGS $CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0) + MPI_COMM_TYPE_SHARED;]])],
    [have_mpi=yes])
  CPPFLAGS=$kept_CPPFLAGS LIBS=$kept_LIBS
  AC_MSG_RESULT([$have_mpi])
  AS_CASE([$have_mpi,$with_mpi],
    [no,check], [AC_MSG_NOTICE([no MPI was found (set MPICC), which leaves out hpcprof-mpi])],
    [no,*], [AC_MSG_ERROR([no MPI was found; set MPICC, or MPI_CFLAGS and MPI_LIBS])])])
AM_CONDITIONAL([HPCPROF_MPI], [test $have_mpi = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
  [AC_MSG_NOTICE([cmocka is missing, which turns off the unit tests])])
AM_CONDITIONAL([ANALYSIS], [test "$enable_analysis" = yes])
AM_CONDITIONAL([UNIT_TESTS], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
