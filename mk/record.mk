libtui_a_SOURCES += tui/cli/capture.c tui/cli/capture.h
