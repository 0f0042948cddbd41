libimport_a_SOURCES += import/text/formats.h import/text/perf.c
test_programs += tests/import/lines_test
