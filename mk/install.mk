tests_libsupport_a_SOURCES += tests/support/emulator.c tests/support/emulator.h \
	tests/support/pty.c tests/support/pty.h
