# SPDX-License-Identifier: BSD-3-Clause
hpcrun_libhpcrun_so_SOURCES += \
	hpcrun/arch/ticks.h \
	hpcrun/mpi/bursts.c hpcrun/mpi/bursts.h \
	hpcrun/mpi/call.c hpcrun/mpi/call.h \
	hpcrun/mpi/collectives.c hpcrun/mpi/collectives.h \
	hpcrun/mpi/events.c hpcrun/mpi/events.h \
	hpcrun/mpi/exchange.c hpcrun/mpi/exchange.h \
	hpcrun/mpi/functions.h \
	hpcrun/mpi/groups.c hpcrun/mpi/groups.h \
	hpcrun/mpi/hooks.c \
	hpcrun/mpi/library.c hpcrun/mpi/library.h \
	hpcrun/mpi/map.c hpcrun/mpi/map.h \
	hpcrun/mpi/messages.c hpcrun/mpi/messages.h \
	hpcrun/mpi/part.c hpcrun/mpi/part.h \
	hpcrun/mpi/polls.c hpcrun/mpi/polls.h \
	hpcrun/mpi/requests.c hpcrun/mpi/requests.h \
	hpcrun/mpi/state.h \
	hpcrun/mpi/tallies.c hpcrun/mpi/tallies.h \
	lib/measurement/mpi_format.h
