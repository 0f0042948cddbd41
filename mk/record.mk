libcore_a_SOURCES += core/capture.h

libimport_a_SOURCES += \
	import/capture/census.c import/capture/census.h \
	import/capture/darwin.c \
	import/capture/destination.c import/capture/destination.h \
	import/capture/invoker.c import/capture/invoker.h \
	import/capture/kernel.h \
	import/capture/outlet.c import/capture/outlet.h \
	import/capture/pump.c import/capture/pump.h \
	import/capture/recorder.c import/capture/recorder.h \
	import/capture/replay.c import/capture/replay.h \
	import/capture/sieve.c import/capture/sieve.h \
	import/capture/target.c import/capture/target.h \
	import/capture/tracing.c import/capture/tracing.h \
	import/kdebug/recorder_events.h

libtui_a_SOURCES += \
	tui/cli/capture.c tui/cli/capture.h \
	tui/cli/recording.c tui/cli/recording.h

tests_libsupport_a_SOURCES += \
	tests/support/simulated_kernel.c tests/support/simulated_kernel.h \
	tests/support/simulated_mac.c tests/support/simulated_mac.h

test_programs += \
	tests/import/record_exits_test \
	tests/import/record_launch_test \
	tests/import/record_stream_test \
	tests/import/replay_test \
	tests/tui/live_command_test
