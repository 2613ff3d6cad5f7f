/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/xml.h"

#include "lib/base/progress.h"
#include "lib/base/text.h"
#include "lib/database/hpctrace.h"
#include "lib/database/number.h"
#include "lib/database/xml_metrics.h"
#include "lib/database/xml_names.h"

#define CHUNK_SIZE (256 * 1024)
#define NODES_PER_REPORT 4096
#define TAG_LENGTH 256 /* more than any tag of the tree, as they hold only numbers */

/* The three elements around the tree, and an M within its deepest node. */
#define OUTER_DEPTH 4

static const char *const tags[] = {
    [ELEMENT_FRAME] = "PF",   [ELEMENT_CALL] = "C",       [ELEMENT_INLINED_CALL] = "Pr",
    [ELEMENT_INLINED] = "Pr", [ELEMENT_ELSEWHERE] = "Pr", [ELEMENT_LOOP] = "L",
    [ELEMENT_STATEMENT] = "S"};

/* The tree is nearly all of the file, so it is put together in chunks, without stdio. */
struct tree_writer {
    FILE *out;
    const struct xml_content *content;
    struct strtab attributes;
    uint32_t *attributes_of_item;
    uint32_t *trace_ids; /* by node, and 0 unless it is a statement; NULL with no traces */
    char *chunk, *end;
    uint32_t open; /* the innermost node whose element is not closed */
    size_t depth;
};

static void flush_beyond(struct tree_writer *writer, size_t size)
{
    size_t used = (size_t)(writer->end - writer->chunk);
    if (used > size) {
        fwrite(writer->chunk, 1, used, writer->out);
        writer->end = writer->chunk;
    }
}

static char *put_tag(char *out, const struct layout *layout, uint32_t node)
{
    for (const char *tag = tags[layout_item_of(layout, node)->element]; *tag;)
        *out++ = *tag++;
    return out;
}

static void close_within(struct tree_writer *writer, uint32_t ancestor)
{
    const struct layout *layout = writer->content->layout;
    for (; writer->open != ancestor; writer->open = layout->nodes.at[writer->open].parent) {
        writer->end = stpcpy(put_tag(stpcpy(writer->end, "</"), layout, writer->open), ">");
        writer->depth--;
        flush_beyond(writer, CHUNK_SIZE);
    }
}

/* Lines are not indented, which would make the file grow with the square of its depth. */
static void open_node(struct tree_writer *writer, uint32_t node)
{
    const struct layout *layout = writer->content->layout;
    uint32_t attributes = writer->attributes_of_item[layout->nodes.at[node].item];
    char *end = put_tag(stpcpy(writer->end, "\n<"), layout, node);
    end = number_put_integer(stpcpy(end, " i=\""), node + 1);
    end = stpcpy(end, strtab_get(&writer->attributes, attributes));
    if (writer->trace_ids && writer->trace_ids[node]) /* in place of the tag's last character */
        end = stpcpy(number_put_integer(stpcpy(end - 1, " it=\""), writer->trace_ids[node]), "\">");
    writer->end = xml_put_values(end, writer->content, node);
    writer->open = node;
    writer->depth++;
    flush_beyond(writer, CHUNK_SIZE);
}

static size_t write_tree(struct tree_writer *writer)
{
    const struct layout *layout = writer->content->layout;
    writer->chunk = alloc_zeroed(CHUNK_SIZE + TAG_LENGTH + xml_values_length(writer->content), 1);
    writer->end = xml_put_values(writer->chunk, writer->content, 0);
    flush_beyond(writer, 0);
    size_t deepest = 0;
    for (uint32_t node = 1; node < layout->nodes.count; node++) {
        close_within(writer, layout->nodes.at[node].parent);
        open_node(writer, node);
        if (node % NODES_PER_REPORT == 0)
            progress_advance(NODES_PER_REPORT);
        if (writer->depth > deepest)
            deepest = writer->depth;
    }
    close_within(writer, 0);
    flush_beyond(writer, 0);
    free(writer->chunk);
    return deepest;
}

static uint32_t *find_trace_ids(const struct xml_content *content)
{
    const struct database *db = content->db;
    uint32_t *ids = alloc_zeroed(content->layout->nodes.count, sizeof *ids);
    for (uint32_t context = 0; context < db->contexts.count; context++)
        if (db->scopes.at[db->contexts.at[context].scope].kind == CONTEXT_LINE)
            ids[content->layout->node_of_context[context]] = hpctrace_id(context);
    return ids;
}

size_t xml_write(FILE *out, const struct xml_content *content)
{
    const char *title = database_text(content->db, content->db->title);
    fputs("<?xml version=\"1.0\"?>\n<HPCToolkitExperiment version=\"2.2\">\n<Header n=\"", out);
    text_write_xml(out, title);
    fputs("\"><Info/></Header>\n<SecCallPathProfile i=\"0\" n=\"", out);
    text_write_xml(out, title);
    fputs("\">\n<SecHeader>\n", out);
    xml_write_metric_tables(out, content);

    struct tree_writer writer = {.out = out, .content = content};
    const struct database_options *options = content->options;
    if (options->trace_end_ns) {
        hpctrace_write_table(out, options->trace_start_ns, options->trace_end_ns);
        writer.trace_ids = find_trace_ids(content);
    }
    writer.attributes_of_item = xml_write_name_tables(out, content, &writer.attributes);
    fputs("</SecHeader>\n<SecCallPathProfileData>\n", out);
    size_t depth = write_tree(&writer);
    fputs("\n</SecCallPathProfileData>\n</SecCallPathProfile>\n</HPCToolkitExperiment>\n", out);
    free(writer.trace_ids);
    free(writer.attributes_of_item);
    strtab_free(&writer.attributes);
    return depth + OUTER_DEPTH;
}
