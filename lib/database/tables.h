/* SPDX-License-Identifier: BSD-3-Clause */
/* tables.h - a database's plain tables: whatever is neither the tree nor too large to load.
 * Each is listed here once. hpcprof fills it in, and hpcview's SQL has it with no more code. */
#pragma once

#include "lib/database/database.h"

/* X(ID, name, columns). A column is "name:kind", and a table may gain columns at its end.
 * Kinds: i integer, r real, t text (an offset into the strings), c context, h thread, p process,
 * m metric (which SQL shows by name). */
#define DATABASE_TABLES(X)                                                                         \
    X(CPU, "cpu", "layout:i cpu:i core:i package:i numa_node:i allowed:i")                         \
    X(HOST, "host", "name:t layout:i cores:t core_count:i")                                        \
    X(LOOP_MIX, "loop_mix", "context_id:c instructions:i vector:i scalar:i memory:i samples:i")    \
    X(INSTRUCTION, "instruction",                                                                  \
      "context_id:c address:i size:i loop_address:i loop_depth:i line:i samples:i text:t")         \
    X(PLACEMENT, "placement",                                                                      \
      "utid:h cpus:t cores:t core_count:i cpu_seconds:r queued_seconds:r samples:i moves:i")       \
    X(EVENT, "event",                                                                              \
      "upid:p metric:m mode:t enabled_ns:i running_ns:i misses_cores:i lost:i throttles:i "        \
      "threads_refused:i")                                                                         \
    X(PROCESS_COUNTER_TRACK, "process_counter_track", "id:i name:t upid:p unit:t")                 \
    X(COUNTER, "counter", "id:i ts:i track_id:i value:r")                                          \
    X(THREAD_NAME, "thread_name", "utid:h ts:i name:t")                                            \
    X(NEIGHBOUR, "neighbour",                                                                      \
      "upid:p pid:i name:t state:t threads:i cpu:i rss:i cpu_seconds:r age_seconds:r")             \
    X(IO, "io",                                                                                    \
      "utid:h context_id:c path:t reads:i writes:i bytes_read:i bytes_written:i seconds:r")        \
    X(FORMULA, "formula", "definition:t")                                                          \
    X(DATA_OBJECT, "data_object",                                                                  \
      "id:i kind:t name:t context_id:c bytes:i allocated:i allocations:i leaked:i peak_live:i "    \
      "first_touch:i unseen:i")                                                                    \
    X(DATA_COST, "data_cost",                                                                      \
      "object_id:i context_id:c utid:h metric:m value:r samples:i estimated:i distance:t "         \
      "source:t latency:i")                                                                        \
    X(DATA_TOUCH, "data_touch", "object_id:i utid:h part:i cpu:i numa_node:i pages:i")             \
    X(DATA_LIVE, "data_live", "upid:p ts:i bytes:i highest:i")                                     \
    X(DATA_PROCESS, "data_process",                                                                \
      "upid:p exact:i page_size:i numa_nodes:i lost_faults:i untracked_blocks:i")                  \
    X(MPI_CALL, "mpi_call",                                                                        \
      "utid:h name:t caller:t count:i bytes:i context_id:c file:t line:i seconds:r "               \
      "wait_seconds:r")                                                                            \
    X(MPI_RANK, "mpi_rank",                                                                        \
      "upid:p rank:i seconds:r mpi_seconds:r wait_seconds:r queued_seconds:r")                     \
    X(MPI_CAUSE, "mpi_cause", "context_id:c rank:i reason:t cause_id:c seconds:r")                 \
    X(MESSAGE_SIZE, "message_size", "source:i min_bytes:i max_bytes:i count:i bytes:i")            \
    X(MESSAGE, "message", "source:i destination:i count:i bytes:i")

#define TABLE_ENUMERATOR(id, name, columns) TABLE_##id,
enum table_id {
    DATABASE_TABLES(TABLE_ENUMERATOR) TABLE_COUNT
};

enum cpu_column {
    CPU_LAYOUT,
    CPU_NUMBER,
    CPU_CORE,
    CPU_PACKAGE,
    CPU_NODE,
    CPU_ALLOWED,
    CPU_COLUMN_COUNT
};

enum event_column {
    EVENT_PROCESS,
    EVENT_METRIC,
    EVENT_MODE,
    EVENT_ENABLED_NS,
    EVENT_RUNNING_NS,
    EVENT_MISSES_CORES,
    EVENT_LOST,
    EVENT_THROTTLES,
    EVENT_THREADS_REFUSED,
    EVENT_COLUMN_COUNT
};

struct table_schema {
    const char *name, *columns;
};

extern const struct table_schema table_schemas[TABLE_COUNT];

#define TABLE_MAX_WIDTH 31

/* Writes each column's kind, and returns how many there are, or 0 if `columns` is malformed. */
size_t table_kinds(char kinds[TABLE_MAX_WIDTH], const char *columns);

/* A cell of any kind can be null. */
#define CELL_NULL INT64_MIN
#define CELL(value) ((union db_cell){.integer = (int64_t)(value)})
#define CELL_REAL(value) ((union db_cell){.real = (value) + 0.0}) /* -0.0 has the bits of null */
/* For a context, thread or process that may be DATABASE_NONE. */
#define CELL_INDEX(index) ((index) == DATABASE_NONE ? CELL(CELL_NULL) : CELL(index))

struct table_rows {
    const union db_cell *cells;
    size_t count, width;
};

/* No rows if the database lacks the table. */
struct table_rows database_table(const struct database *db, enum table_id id);

/* Null in a column that is newer than the database. */
static inline union db_cell table_cell(struct table_rows rows, size_t row, size_t column)
{
    return column < rows.width ? rows.cells[row * rows.width + column] : CELL(CELL_NULL);
}

/* Takes from the front of `rest`, which is not empty, the rows that agree in a column. All such
 * rows must lie together, as a track's do; it reads only a few of them. */
struct table_rows table_take_group(struct table_rows *rest, size_t column);

/* For the reader's check. */
bool database_table_is_sound(const struct database *db, size_t index);
