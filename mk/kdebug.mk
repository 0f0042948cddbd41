# Sources, tests and benchmarks of one part; Makefile.am includes this.
libimport_a_SOURCES += import/kdebug/kdebug.c import/kdebug/kdebug.h
libimport_a_SOURCES += import/package/package.c import/package/package.h
