libimport_a_SOURCES += \
	%D%/allocations.c \
	%D%/archive.c %D%/archive.h \
	%D%/audit.c %D%/audit.h \
	%D%/backtraces.c %D%/backtraces.h \
	%D%/block_queue.c %D%/block_queue.h \
	%D%/curve.c %D%/curve.h \
	%D%/foundation.c %D%/foundation.h \
	%D%/ledger.c %D%/ledger.h \
	%D%/monitors.c \
	%D%/power.c \
	%D%/records.c %D%/records.h \
	%D%/replay.c %D%/replay.h \
	%D%/run.c %D%/run.h \
	%D%/sampler.c \
	%D%/typedstream.c %D%/typedstream.h
