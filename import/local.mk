libimport_a_SOURCES += \
	%D%/import.c %D%/import.h \
	%D%/input.c %D%/input.h \
	%D%/loader.c \
	%D%/refusal.c %D%/refusal.h

include import/chrome/local.mk
include import/common/local.mk
include import/demo/local.mk
include import/instruments/local.mk
include import/kdebug/local.mk
include import/metrickit/local.mk
include import/oslog/local.mk
include import/package/local.mk
include import/perf/local.mk
include import/record/local.mk
include import/samply/local.mk
include import/spindump/local.mk
include import/stacks/local.mk
include import/symbols/local.mk
