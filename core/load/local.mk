libcore_a_SOURCES += \
	%D%/cache.c %D%/cache.h \
	%D%/frame_namer.c %D%/frame_namer.h \
	%D%/image_paths.c %D%/image_paths.h \
	%D%/load.c %D%/load.h \
	%D%/options.c %D%/options.h \
	%D%/recorder.h \
	%D%/same_function.c %D%/same_function.h \
	%D%/symbolication.c %D%/symbolication.h
