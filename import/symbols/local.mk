libimport_a_SOURCES += \
	%D%/build.c %D%/build.h \
	%D%/describe.c %D%/describe.h \
	%D%/nearby.c %D%/nearby.h \
	%D%/places.c %D%/places.h \
	%D%/shared_cache.c %D%/shared_cache.h \
	%D%/survey.c %D%/survey.h \
	%D%/symbol_files.c %D%/symbol_files.h \
	%D%/symbolicate.c %D%/symbolicate.h

include import/symbols/binary/local.mk
include import/symbols/demangle/local.mk
include import/symbols/dwarf/local.mk
