libimport_a_SOURCES += \
	%D%/extent.c %D%/extent.h \
	%D%/members.c %D%/members.h \
	%D%/reader.c %D%/reader.h \
	%D%/repair.c %D%/repair.h \
	%D%/values.c %D%/values.h
