include import/instruments/archive/local.mk
include import/instruments/bundle/local.mk
include import/instruments/metadata/local.mk
include import/instruments/tables/local.mk
include import/instruments/xctrace/local.mk
