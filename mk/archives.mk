# Sources, tests and benchmarks of one part; Makefile.am includes this.
libimport_a_SOURCES += import/archive/archive.c import/archive/archive.h
