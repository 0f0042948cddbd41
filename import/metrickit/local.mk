libimport_a_SOURCES += \
	%D%/frames.c %D%/frames.h \
	%D%/metrickit.c %D%/metrickit.h
