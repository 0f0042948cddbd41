libcore_a_SOURCES += core/capture.h

libimport_a_SOURCES += \
	import/capture/replay.c import/capture/replay.h

libtui_a_SOURCES += tui/cli/capture.c tui/cli/capture.h

test_programs += tests/import/replay_test
