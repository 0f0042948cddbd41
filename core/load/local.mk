libcore_a_SOURCES += \
	%D%/cache.c %D%/cache.h \
	%D%/frame_namer.c %D%/frame_namer.h \
	%D%/load.c %D%/load.h \
	%D%/options.c %D%/options.h \
	%D%/recorder.h
