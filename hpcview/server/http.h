/* SPDX-License-Identifier: BSD-3-Clause */
/* http.h - serves the page and the endpoints on loopback, to those whom the guard admits.
 * It reads no file by a name that a request gave.
 * Threads: one for each connection. Endpoints run one at a time, beside at most one SQL query.
 * After /api/stop has been answered, the process is sent SIGTERM. */
#pragma once

#include <pthread.h>

#include "hpcview/server/guard.h"
#include "hpcview/server/session.h"

struct http_server {
    struct session *session;
    struct token token;
    uint16_t port;
    pthread_mutex_t views, queries;
    struct MHD_Daemon *daemon;
    bool has_sent_page; /* under `views` */
};

/* Port 0 takes any that is free. The server must not move. */
int http_start(struct http_server *out, struct session *session, uint16_t port, struct error *err);
void http_stop(struct http_server *server);
