libcore_a_SOURCES += \
	%D%/live_index.c %D%/live_index.h \
	%D%/meter.c %D%/meter.h \
	%D%/preview.c %D%/preview.h \
	%D%/stream.c %D%/stream.h
