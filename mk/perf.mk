libimport_a_SOURCES += import/text/formats.h import/text/perf.c
