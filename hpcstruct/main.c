/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - the hpcstruct command. */
#include <elf.h>
#include <omp.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "hpcstruct/directory.h"
#include "hpcstruct/output.h"
#include "lib/base/files.h"
#include "lib/base/new_file.h"
#include "lib/base/text.h"

/* As after `hpcstruct -o app app`, or with the two the wrong way round. */
static bool is_binary(const char *path)
{
    struct mapping file;
    struct error ignored;
    if (mapping_open(&file, path, &ignored) < 0)
        return false;
    bool found = file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0;
    mapping_close(&file);
    return found;
}

static void say_result(const char *output, const struct totals *totals)
{
    bool to_file = strcmp(output, "-") != 0;
    char *found = totals_text(totals), *word = text_shell_word(to_file ? output : "FILE");
    say("wrote %s: %s", to_file ? output : "the structure", found);
    if (!totals->has_lines)
        say("no source lines were found; compile with -g, or install the debug package");
    say("next: hpcprof -S %s MEASUREMENTS", word);
    free(found);
    free(word);
}

static int analyse_file(const struct options *options, struct error *err)
{
    char *real_path = realpath(options->operand, NULL);
    if (!real_path)
        return error_set(err, "%s: %m", options->operand);
    char *output = options->output ? alloc_text(options->output)
                                   : alloc_format("%s.hpcstruct", path_base(options->operand));
    struct structure_request request = {.path = options->operand,
                                        .original_path = real_path,
                                        .jobs = options->jobs,
                                        .cache_dir = options->cache_dir};
    struct totals totals = {0};
    int rc = -1;
    if (is_binary(output)) {
        error_set(err, "%s is a binary, which the output would replace; choose another with -o",
                  output);
    } else if (output_structure(output, &request, options, &totals, err) == OUTPUT_WRITTEN) {
        say_result(output, &totals);
        rc = 0;
    }
    free(output);
    free(real_path);
    return rc;
}

static int run(const struct options *options, struct error *err)
{
    struct stat status;
    if (stat(options->operand, &status) < 0 || !S_ISDIR(status.st_mode))
        return analyse_file(options, err);
    if (options->output)
        return error_set(err,
                         "-o is for one binary; a directory's files go into its structs folder");
    return directory_analyse(options, err);
}

int main(int argc, char **argv)
{
    double start_s = omp_get_wtime();
    struct options options;
    struct error err;
    if (options_parse(&options, argc, argv, &err) < 0) {
        say("%s; see hpcstruct --help", err.text);
        return 1;
    }
    new_file_guard();
    int rc = run(&options, &err);
    struct rusage usage;
    if (rc < 0)
        say("%s", err.text);
    else if (options.timed && getrusage(RUSAGE_SELF, &usage) == 0)
        say("took %.2f s and %ld MB", omp_get_wtime() - start_s, usage.ru_maxrss / 1024);
    free(options.cache_dir);
    return rc < 0;
}
