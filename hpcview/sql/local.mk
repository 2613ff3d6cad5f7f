# SPDX-License-Identifier: BSD-3-Clause
hpcview_libview_a_SOURCES += \
	hpcview/sql/buckets.c hpcview/sql/buckets.h \
	hpcview/sql/budget.c hpcview/sql/budget.h \
	hpcview/sql/collation.c \
	hpcview/sql/context_cost.c \
	hpcview/sql/cost.c \
	hpcview/sql/frame_span.c \
	hpcview/sql/function_cost.c \
	hpcview/sql/interval_cost.c \
	hpcview/sql/mistake.c hpcview/sql/mistake.h \
	hpcview/sql/plan.c hpcview/sql/plan.h \
	hpcview/sql/query.c hpcview/sql/query.h \
	hpcview/sql/quotes.c hpcview/sql/quotes.h \
	hpcview/sql/results.c hpcview/sql/results.h \
	hpcview/sql/sample.c \
	hpcview/sql/scratch.c hpcview/sql/scratch.h \
	hpcview/sql/slice.c \
	hpcview/sql/stored.c \
	hpcview/sql/table.c hpcview/sql/table.h \
	hpcview/sql/tables.c
