libcore_a_SOURCES += \
	%D%/call_changes.c %D%/call_changes.h \
	%D%/changes.c %D%/changes.h \
	%D%/footing.c %D%/footing.h \
	%D%/noise.c %D%/noise.h \
	%D%/sides.c %D%/sides.h
