AC_INIT([actlex], [0.3.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_REQUIRE_AUX_FILE([tap-driver.sh])

dnl OpenBLAS goes ahead of GSL's -lgslcblas, which exports a slow cblas_sgemm of its own.
PKG_CHECK_MODULES([OPENBLAS], [openblas])
PKG_CHECK_MODULES([LIBRARIES],
    [glib-2.0 >= 2.72 sqlite3 >= 3.37 libpcre2-8 >= 10.34 gsl libcurl >= 7.81 libarchive zlib yajl >= 2 expat libxml-2.0 ncursesw readline])
LIBRARIES_CFLAGS="$OPENBLAS_CFLAGS $LIBRARIES_CFLAGS"
LIBRARIES_LIBS="$OPENBLAS_LIBS $LIBRARIES_LIBS"
AC_SEARCH_LIBS([log], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])
AC_SEARCH_LIBS([sb_stemmer_new], [stemmer], [],
    [AC_MSG_ERROR([libstemmer is missing (Debian: libstemmer-dev)])])

dnl These are linked only into the module that writes PDF and PNG.
PKG_CHECK_MODULES([CAIRO], [cairo-pdf cairo-png pangocairo >= 1.44 libturbojpeg])

dnl Only the screen tests need a terminal emulator.
PKG_CHECK_MODULES([VTERM], [vterm], [have_vterm=yes], [have_vterm=no])
AM_CONDITIONAL([HAVE_VTERM], [test "$have_vterm" = yes])

dnl The CUDA back end is built if nvcc is found; NVCC=PATH names one.
AC_ARG_WITH([cuda], [AS_HELP_STRING([--without-cuda], [do not build actlex-cuda.so])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AS_IF([test "$with_cuda" = no], [NVCC=], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])])
AS_IF([test -n "$NVCC"], [
    toolkit=$(dirname "$(dirname "$(realpath "$NVCC")")")
    AS_IF([test "$toolkit" != /usr], [
        CUDA_CPPFLAGS="-isystem $toolkit/include"
        CUDA_LDFLAGS="-L$toolkit/lib64 -Wl,-rpath,$toolkit/lib64"])
    kept_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
    AC_CHECK_DECL([cublasGetStatusString], [], [NVCC=], [#include <cublas_v2.h>])
    CPPFLAGS=$kept_cppflags])
AS_IF([test -n "$NVCC"], [
    AC_MSG_CHECKING([whether nvcc builds for sm_90 with this compiler])
    echo '__global__ void kernel() {}' >conftest.cu
    AS_IF(["$NVCC" -arch=sm_90 -c conftest.cu >&AS_MESSAGE_LOG_FD 2>&1],
        [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); NVCC=])])
AS_IF([test "$with_cuda" = yes && test -z "$NVCC"],
    [AC_MSG_ERROR([--with-cuda needs the CUDA toolkit, 11.8 or later, with cuBLAS])])
AM_CONDITIONAL([HAVE_CUDA], [test -n "$NVCC"])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
CHECKS="-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [CHECKS="$CHECKS -Werror" CUDA_CHECKS="-Werror all-warnings -Xcompiler -Werror"])
AS_IF([test "$enable_sanitizers" = yes],
    [CHECKS="$CHECKS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([CHECKS])
AC_SUBST([CUDA_CHECKS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
