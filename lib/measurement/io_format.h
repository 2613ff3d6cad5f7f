/* SPDX-License-Identifier: BSD-3-Clause */
/* io_format.h - the table of I/O by calling context and file. Its rows add up. */
#pragma once

#define IO_TABLE "io"
#define IO_COLUMNS "node:n path:t reads:u writes:u bytes_read:u bytes_written:u time_ns:u"

enum io_cell {
    IO_CELL_NODE,
    IO_CELL_PATH,
    IO_CELL_READS,
    IO_CELL_WRITES,
    IO_CELL_BYTES_READ,
    IO_CELL_BYTES_WRITTEN,
    IO_CELL_TIME_NS,
    IO_CELL_COUNT
};
