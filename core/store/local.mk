libcore_a_SOURCES += \
	%D%/format.c %D%/format.h \
	%D%/lane_table.c %D%/lane_table.h \
	%D%/schema.c %D%/schema.h \
	%D%/trace.c %D%/trace.h \
	%D%/trace_metrics.c
