libcore_a_SOURCES += \
	%D%/advice.c %D%/advice.h \
	%D%/event.c %D%/event.h \
	%D%/extra_lane.c %D%/extra_lane.h \
	%D%/filter.c %D%/filter.h \
	%D%/metrics.c %D%/metrics.h \
	%D%/overview.c %D%/overview.h \
	%D%/pace.h \
	%D%/ranges.c %D%/ranges.h \
	%D%/raw_events.c %D%/raw_events.h \
	%D%/result.h \
	%D%/selection.c %D%/selection.h \
	%D%/sql.c %D%/sql.h \
	%D%/suggestions.c %D%/suggestions.h \
	%D%/thread_time.c %D%/thread_time.h

include core/query/calls/local.mk
include core/query/compare/local.mk
include core/query/events/local.mk
include core/query/findings/local.mk
include core/query/memory/local.mk
include core/query/source/local.mk
include core/query/threads/local.mk
include core/query/why/local.mk
