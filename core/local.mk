include core/base/local.mk
include core/index/local.mk
include core/live/local.mk
include core/load/local.mk
include core/model/local.mk
include core/query/local.mk
include core/store/local.mk
include core/write/local.mk
