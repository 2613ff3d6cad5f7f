/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/picture.h"

enum {
    PAINTERS = 4, /* threads; a login node has many more CPUs, and many users */
    ROWS_AT_ONCE = 8,
};

static int compare_entries(const void *left, const void *right)
{
    const struct legend_entry *a = left, *b = right;
    return COMPARE(b->pixels, a->pixels) ?: COMPARE(a->shade, b->shade);
}

/* Returns each shade's letter. */
static char *make_legend(struct picture *picture, const uint32_t *shades, size_t size,
                         size_t shade_count)
{
    size_t *areas = alloc_zeroed(shade_count, sizeof *areas);
    for (size_t i = 0; i < size; i++)
        if (shades[i] != DATABASE_NONE)
            areas[shades[i]]++;
    for (uint32_t shade = 0; shade < shade_count; shade++)
        if (areas[shade])
            vec_push(&picture->legend, (struct legend_entry){shade, areas[shade]});
    free(areas);
    vec_sort(&picture->legend, compare_entries);
    if (picture->legend.count > PICTURE_MAX_LEGEND)
        picture->legend.count = PICTURE_MAX_LEGEND;
    char *letters = alloc_zeroed(shade_count, 1);
    memset(letters, PIXEL_OTHER, shade_count);
    for (size_t i = 0; i < picture->legend.count; i++)
        letters[picture->legend.at[i].shade] = (char)(PIXEL_FIRST_OF_LEGEND + i);
    return letters;
}

static void write_pixels(struct picture *picture, const struct picture_request *request,
                         const uint32_t *shades)
{
    const struct shading *shading = request->shading;
    size_t columns = request->axis.columns;
    char *letters = make_legend(picture, shades, request->rows * columns,
                                shading ? shading->shades.count : request->names->count);
    for (size_t row = 0, i = 0; row < request->rows; row++)
        for (size_t column = 0; column < columns; column++, i++) {
            bool is_gap = shades[i] == DATABASE_NONE;
            picture->pixels[i] = is_gap ? PIXEL_GAP : letters[shades[i]];
            picture->painted[column] += !is_gap;
            picture->waiting[column] +=
                !is_gap && shading && shading->shades.at[shades[i]].is_waiting;
        }
    free(letters);
}

/* Intervals are painted by one thread, as their names are interned on the way. */
static int paint_rows(uint32_t *shades, const struct picture_request *request, struct error *err)
{
    int rc = 0;
#pragma omp parallel for num_threads(PAINTERS)                                                     \
    schedule(dynamic, ROWS_AT_ONCE) if (request->shading && request->rows > ROWS_AT_ONCE)
    for (size_t row = 0; row < request->rows; row++) {
        uint32_t *line = shades + row * request->axis.columns, thread = request->threads[row];
        struct error failure;
        if (request->shading
                ? lanes_paint_samples(line, request->shading, thread, request->axis, &failure)
                : lanes_paint_intervals(line, request->names, request->db, thread, request->axis,
                                        request->depth, &failure)) {
#pragma omp critical
            {
                *err = failure;
                rc = -1;
            }
        }
    }
    return rc;
}

int picture_paint(struct picture *out, const struct picture_request *request, struct error *err)
{
    size_t columns = request->axis.columns;
    *out = (struct picture){.pixels = alloc_zeroed(request->rows * columns + 1, 1),
                            .painted = alloc_zeroed(columns, sizeof *out->painted),
                            .waiting = alloc_zeroed(columns, sizeof *out->waiting)};
    uint32_t *shades = alloc_zeroed(request->rows, columns * sizeof *shades);
    int rc = paint_rows(shades, request, err);
    if (rc == 0)
        write_pixels(out, request, shades);
    free(shades);
    return rc;
}

void picture_free(struct picture *picture)
{
    free(picture->pixels);
    vec_free(&picture->legend);
    free(picture->painted);
    free(picture->waiting);
}
