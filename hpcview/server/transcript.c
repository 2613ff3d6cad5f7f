/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/transcript.h"

#include <string.h>

struct page *transcript_begin(struct transcript *out)
{
    out->text = NULL;
    out->page = page_on(open_memstream(&out->text, &out->size), PAGE_TEXT);
    return &out->page;
}

json_t *transcript_end(struct transcript *transcript)
{
    json_t *lines = json_array();
    if (transcript->page.out)
        fclose(transcript->page.out);
    for (char *rest = transcript->text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            json_array_append_new(lines, jsonify_text(line + strspn(line, " ")));
    free(transcript->text);
    return lines;
}
