libtui_a_SOURCES += \
	%D%/bookmark_row.c \
	%D%/choosing.c \
	%D%/draw.c \
	%D%/events.c \
	%D%/follow.c \
	%D%/hover.c %D%/hover.h \
	%D%/hover_event.c \
	%D%/hover_thread.c \
	%D%/internal.h \
	%D%/layout.c \
	%D%/mouse.c \
	%D%/navigate.c \
	%D%/paint_graphs.c \
	%D%/paint_path.c \
	%D%/paint_spans.c \
	%D%/paint_thread.c \
	%D%/ruler.c \
	%D%/spelling.c \
	%D%/summary.c \
	%D%/timeline.h \
	%D%/view.c
