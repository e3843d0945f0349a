/* An XML document of requests (WIRL), or of one query or subscription (PDQS). It is read whole
 * before anything is done. docs/guide/requests.md describes both. */
#ifndef TW_HOST_REQUESTS_SCRIPT_H
#define TW_HOST_REQUESTS_SCRIPT_H

#include "base/vector.h"
#include "host/requests/request.h"

enum {
    TW_SCRIPT_BYTES_MAX = 4 << 20,
    TW_SCRIPT_REQUESTS_MAX = 10000,
};

struct tw_scripted_request {
    enum tw_request_task task;
    long line;
    const char *wait; /* or NULL */
    struct tw_buffer items;
};

/* The texts are as the document has them, or NULL. */
struct tw_query {
    bool is_given;
    bool subscribes;
    struct tw_address address;
    const char *level;
    const char *where;
    const char *from;
    const char *to;
    const char *length;
    const char *wait;
};

/* Zeroed, it is empty. It owns all its texts. */
struct tw_script {
    void *document;
    TW_VECTOR(struct tw_scripted_request) requests;
    struct tw_query query;
};

/* The message names the line, but not the file. The script is to be freed in any case. */
bool tw_script_parse(struct tw_script *script, const void *bytes, size_t size,
                     struct tw_error *error);
void tw_script_free(struct tw_script *script);

#endif
