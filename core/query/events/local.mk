libcore_a_SOURCES += \
	%D%/cells.c \
	%D%/during.c %D%/during.h \
	%D%/event_stacks.c %D%/event_stacks.h \
	%D%/group_keys.c %D%/group_keys.h \
	%D%/groups.c %D%/groups.h \
	%D%/listing.c %D%/listing.h \
	%D%/listing_order.c \
	%D%/radix_sort.c %D%/radix_sort.h \
	%D%/row_filter.c %D%/row_filter.h \
	%D%/search.c %D%/search.h \
	%D%/signposts.c %D%/signposts.h \
	%D%/sources.c %D%/sources.h \
	%D%/walk.c %D%/walk.h
