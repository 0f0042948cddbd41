libtui_a_SOURCES += \
	%D%/action.c \
	%D%/app.c %D%/app.h \
	%D%/app_actions.c \
	%D%/baseline.c %D%/baseline.h \
	%D%/baseline_header.c \
	%D%/bookmarking.c %D%/bookmarking.h \
	%D%/document.c %D%/document.h \
	%D%/editor.c %D%/editor.h \
	%D%/header_footer.c \
	%D%/live.c %D%/live.h \
	%D%/opening.c %D%/opening.h \
	%D%/overlay.c %D%/overlay.h \
	%D%/prompt.c %D%/prompt.h \
	%D%/session.c %D%/session.h \
	%D%/sharing.c %D%/sharing.h \
	%D%/spot.c %D%/spot.h \
	%D%/spot_baseline.c \
	%D%/trail.c %D%/trail.h \
	%D%/typed_commands.c %D%/typed_commands.h \
	%D%/view.h
