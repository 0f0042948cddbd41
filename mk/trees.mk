libimport_a_SOURCES += import/text/sample.c import/text/deep_copy.c import/text/dtrace.c import/text/folded.c
