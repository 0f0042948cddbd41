libimport_a_SOURCES += \
	%D%/companion.c %D%/companion.h \
	%D%/darwin.c \
	%D%/destination.c %D%/destination.h \
	%D%/event_filter.c %D%/event_filter.h \
	%D%/functions.c %D%/functions.h \
	%D%/invoker.c %D%/invoker.h \
	%D%/kernel.h \
	%D%/loaded.c %D%/loaded.h \
	%D%/log_feed.c %D%/log_feed.h \
	%D%/log_reader.c %D%/log_reader.h \
	%D%/message.c %D%/message.h \
	%D%/name_stage.c %D%/name_stage.h \
	%D%/namer.c %D%/namer.h \
	%D%/options.c %D%/options.h \
	%D%/output_queue.c %D%/output_queue.h \
	%D%/preamble.c %D%/preamble.h \
	%D%/pump.c %D%/pump.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/replay.c %D%/replay.h \
	%D%/target.c %D%/target.h \
	%D%/tracing.c %D%/tracing.h \
	%D%/workload.c %D%/workload.h
