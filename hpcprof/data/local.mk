# SPDX-License-Identifier: BSD-3-Clause
hpcprof_libmerge_a_SOURCES += \
	hpcprof/data/analysis.c \
	hpcprof/data/charge.c \
	hpcprof/data/data.h \
	hpcprof/data/gather.c \
	hpcprof/data/objects.c hpcprof/data/objects.h \
	hpcprof/data/sightings.c hpcprof/data/sightings.h \
	hpcprof/data/store.c hpcprof/data/store.h \
	hpcprof/data/tree.c hpcprof/data/tree.h \
	hpcprof/data/variables.c hpcprof/data/variables.h
