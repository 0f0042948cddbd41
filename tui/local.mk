include tui/app/local.mk
include tui/cli/local.mk
include tui/commands/local.mk
include tui/export/local.mk
include tui/reports/local.mk
include tui/screen/local.mk
include tui/views/local.mk
include tui/widgets/local.mk
