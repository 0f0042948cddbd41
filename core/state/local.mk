libcore_a_SOURCES += \
	%D%/bookmarks.c %D%/bookmarks.h \
	%D%/fingerprint.c %D%/fingerprint.h \
	%D%/state.c %D%/state.h \
	%D%/typed_range.c %D%/typed_range.h
