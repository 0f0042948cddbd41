libcore_a_SOURCES += \
	%D%/listing.c %D%/listing.h \
	%D%/listing_order.c \
	%D%/row_filter.c %D%/row_filter.h \
	%D%/search.c %D%/search.h \
	%D%/signposts.c %D%/signposts.h \
	%D%/walk.c %D%/walk.h
