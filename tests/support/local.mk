tests_libsupport_a_SOURCES += \
	%D%/archiving.c %D%/archiving.h \
	%D%/bench.c %D%/bench.h \
	%D%/bundle_fixture.c %D%/bundle_fixture.h \
	%D%/capture.c %D%/capture.h \
	%D%/demangling.c %D%/demangling.h \
	%D%/elf_writer.c %D%/elf_writer.h \
	%D%/emulator.c %D%/emulator.h \
	%D%/exports.h \
	%D%/heap.c %D%/heap.h \
	%D%/json_text.c %D%/json_text.h \
	%D%/keyed_fixture.c %D%/keyed_fixture.h \
	%D%/large_chrome.c %D%/large_perf.c %D%/large_traces.h \
	%D%/macho_writer.c %D%/macho_writer.h \
	%D%/perf_recording.c %D%/perf_recording.h \
	%D%/pty.c %D%/pty.h \
	%D%/simulated_app.c %D%/simulated_app.h \
	%D%/simulated_kernel.c %D%/simulated_kernel.h \
	%D%/simulated_mac.c %D%/simulated_mac.h \
	%D%/sketch.c %D%/sketch.h \
	%D%/squeezed.c %D%/squeezed.h \
	%D%/strict_vfs.c %D%/strict_vfs.h \
	%D%/testing.c %D%/testing.h \
	%D%/text_trees.h \
	%D%/traffic.c %D%/traffic.h
