/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "hpcview/server/bundle.h"
#include "hpcview/server/endpoints.h"
#include "lib/base/text.h"

#if MHD_VERSION < 0x00097002
typedef int mhd_result;
#else
typedef enum MHD_Result mhd_result;
#endif

enum {
    MAX_BODY_BYTES = 1 << 20,
    MAX_HEADER_BYTES = 1 << 18,
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
    STATUS_TOO_LARGE = 413,
};

#define API_PREFIX "/api/"
#define NO_CONTENT_POLICY "default-src 'none'; frame-ancestors 'none'"

/* One request, from its headers to the end of its answer. */
struct exchange {
    VEC(char) body;
    bool is_too_large, stops_server, is_page;
};

static mhd_result send_bytes(struct MHD_Connection *connection, unsigned status, const char *type,
                             const char *policy, char *bytes, size_t size)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy", policy},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, bytes, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(bytes);
        return MHD_NO;
    }
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    mhd_result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static mhd_result send_reply(struct MHD_Connection *connection, unsigned status,
                             const struct request *request)
{
    return send_bytes(connection, status, request->reply.type, NO_CONTENT_POLICY,
                      request->reply.bytes, request->reply.size);
}

static bool is_api(const char *path)
{
    return text_starts_with(path, API_PREFIX);
}

/* An error may have several lines. */
static json_t *error_json(const char *text)
{
    char *lines = alloc_text(text), *rest = lines, *joined = NULL;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        json_t *safe = jsonify_text(line);
        char *longer =
            alloc_format("%s%s%s", joined ?: "", joined ? "\n" : "", json_string_value(safe));
        json_decref(safe);
        free(joined);
        joined = longer;
    }
    json_t *json = json_pack("{ss}", "error", joined);
    free(joined);
    free(lines);
    return json;
}

/* As JSON for a script, and as plain text for a person. */
static mhd_result send_error(struct MHD_Connection *connection, const char *path, unsigned status,
                             const char *text)
{
    struct request request = {0};
    if (is_api(path)) {
        reply_json(&request, error_json(text));
    } else {
        char *line = alloc_format("hpcview: %s\n", text);
        reply_bytes(&request, "text/plain; charset=utf-8", line, strlen(line));
    }
    return send_reply(connection, status, &request);
}

static mhd_result add_parameter(void *closure, enum MHD_ValueKind kind, const char *name,
                                const char *value)
{
    (void)kind;
    struct request *request = closure;
    vec_push(&request->parameters, (struct parameter){name, value});
    return MHD_YES;
}

static mhd_result send_endpoint(struct http_server *server, struct MHD_Connection *connection,
                                const char *path, struct exchange *exchange, bool is_post)
{
    endpoint *answer = endpoint_named(path + strlen(API_PREFIX));
    if (!answer)
        return send_error(connection, path, MHD_HTTP_NOT_FOUND, "there is no such endpoint");
    vec_push(&exchange->body, '\0');
    if (strlen(exchange->body.at) + 1 < exchange->body.count)
        return send_error(connection, path, MHD_HTTP_BAD_REQUEST,
                          "the body holds a NUL byte; send it as UTF-8, not UTF-16");
    struct request request = {server->session, .body = is_post ? exchange->body.at : NULL};
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &request);
    struct error err;
    pthread_mutex_t *lock = answer == endpoint_query ? &server->queries : &server->views;
    pthread_mutex_lock(lock);
    int rc = answer(&request, &err);
    pthread_mutex_unlock(lock);
    exchange->stops_server = answer == endpoint_stop && rc == 0;
    vec_free(&request.parameters);
    return rc < 0 ? send_error(connection, path, MHD_HTTP_BAD_REQUEST, err.text)
                  : send_reply(connection, MHD_HTTP_OK, &request);
}

static mhd_result send_page(struct MHD_Connection *connection, const char *path)
{
    if (strcmp(path, "/") != 0)
        return send_error(connection, path, MHD_HTTP_NOT_FOUND, "there is no such page");
    if (!*bundle_html)
        return send_error(connection, path, MHD_HTTP_NOT_FOUND, BUNDLE_IS_MISSING);
    return send_bytes(connection, MHD_HTTP_OK, "text/html; charset=utf-8", bundle_policy,
                      alloc_text(bundle_html), strlen(bundle_html));
}

/* Comes before the body, so that a stranger's is never kept. */
static mhd_result admit(const struct http_server *server, struct MHD_Connection *connection,
                        const char *path, const char *method, void **state)
{
    struct credentials given = {
        .host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
        .origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"),
        .authorization = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization"),
        .token = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
    };
    struct error err;
    enum admission admission = guard_admit(&server->token, &given, &err);
    if (admission != ADMITTED)
        return send_error(connection, path,
                          admission == REFUSED_TOKEN ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_FORBIDDEN,
                          err.text);
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0 && strcmp(method, "POST") != 0)
        return send_error(connection, path, MHD_HTTP_NOT_IMPLEMENTED, "use GET or POST");
    *state = alloc_zeroed(1, sizeof(struct exchange));
    return MHD_YES;
}

static void take_body(struct exchange *exchange, const char *bytes, size_t size)
{
    exchange->is_too_large |= size > MAX_BODY_BYTES - exchange->body.count;
    if (exchange->is_too_large)
        return;
    vec_reserve(&exchange->body, exchange->body.count + size);
    memcpy(exchange->body.at + exchange->body.count, bytes, size);
    exchange->body.count += size;
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static mhd_result on_request(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *piece,
                             size_t *piece_size, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (!exchange)
        return admit(server, connection, path, method, state);
    if (*piece_size) {
        take_body(exchange, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (exchange->is_too_large)
        return send_error(connection, path, STATUS_TOO_LARGE, "the body is larger than 1 MB");
    if (is_api(path))
        return send_endpoint(server, connection, path, exchange, strcmp(method, "POST") == 0);
    exchange->is_page = strcmp(path, "/") == 0 && *bundle_html;
    return send_page(connection, path);
}

/* A browser takes as long to start the page as we take for what it asks first. */
static void prepare_overview(struct http_server *server)
{
    static endpoint *const asked[] = {endpoint_overview, endpoint_modules};
    pthread_mutex_lock(&server->views);
    for (size_t i = 0; i < COUNT_OF(asked) && !server->has_sent_page; i++) {
        struct request request = {.session = server->session};
        struct error ignored; /* the page will get it when it asks */
        asked[i](&request, &ignored);
        free(request.reply.bytes);
    }
    server->has_sent_page = true;
    pthread_mutex_unlock(&server->views);
}

static void on_completed(void *server, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)connection, (void)why;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    if (exchange->stops_server)
        kill(getpid(), SIGTERM);
    if (exchange->is_page)
        prepare_overview(server);
    vec_free(&exchange->body);
    free(exchange);
}

/* Returns the socket. It is made here, as libmicrohttpd does not say why it could not listen. */
static int listen_on_loopback(uint16_t *port, struct error *err)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return error_set(err, "cannot make a socket: %m");
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) < 0) {
        error_set(err, "cannot listen on port %u: %m%s", *port,
                  *port ? "; give another --port, or none for any free one" : "");
        close(fd);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return fd;
}

int http_start(struct http_server *out, struct session *session, uint16_t port, struct error *err)
{
    *out = (struct http_server){session, .port = port, .views = PTHREAD_MUTEX_INITIALIZER,
                                .queries = PTHREAD_MUTEX_INITIALIZER};
    if (guard_make_token(&out->token, err) < 0)
        return -1;
    int fd = listen_on_loopback(&out->port, err);
    if (fd < 0)
        return -1;
    out->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, out, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
        out, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEADER_BYTES,
        MHD_OPTION_END);
    return out->daemon ? 0 : error_set(err, "cannot start the server: %m");
}

void http_stop(struct http_server *server)
{
    server->session->is_stopping = true;
    MHD_stop_daemon(server->daemon);
}
