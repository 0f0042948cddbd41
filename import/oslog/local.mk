libimport_a_SOURCES += \
	%D%/log_show.c %D%/log_show.h
