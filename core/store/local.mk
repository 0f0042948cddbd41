libcore_a_SOURCES += \
	%D%/format.c %D%/format.h \
	%D%/schema.c %D%/schema.h \
	%D%/trace.c %D%/trace.h \
	%D%/trace_metrics.c
