libcore_a_SOURCES += \
	%D%/growing.c %D%/growing.h \
	%D%/meter.c %D%/meter.h \
	%D%/preview.c %D%/preview.h \
	%D%/publication.c %D%/publication.h \
	%D%/stream.c %D%/stream.h
