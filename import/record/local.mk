libimport_a_SOURCES += \
	%D%/darwin.c \
	%D%/destination.c %D%/destination.h \
	%D%/event_filter.c %D%/event_filter.h \
	%D%/invoker.c %D%/invoker.h \
	%D%/kernel.h \
	%D%/options.c %D%/options.h \
	%D%/output_queue.c %D%/output_queue.h \
	%D%/preamble.c %D%/preamble.h \
	%D%/pump.c %D%/pump.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/replay.c %D%/replay.h \
	%D%/target.c %D%/target.h \
	%D%/tracing.c %D%/tracing.h
