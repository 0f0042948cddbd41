libimport_a_SOURCES += \
	%D%/cells.c %D%/cells.h \
	%D%/dyld_events.c %D%/dyld_events.h \
	%D%/importer.c %D%/importer.h \
	%D%/problems.c %D%/problems.h \
	%D%/remarks.c %D%/remarks.h \
	%D%/runs.c %D%/runs.h \
	%D%/store.c %D%/store.h \
	%D%/store_reader.c \
	%D%/stores.c %D%/stores.h \
	%D%/uniquing.c %D%/uniquing.h
