/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/options.h"

#include <getopt.h>
#include <omp.h>
#include <string.h>

#include "hpcstruct/structure.h"
#include "lib/base/arguments.h"

#define MAX_DEFAULT_JOBS 16

enum {
    IGNORED = 256,
    CPU,
    GPU,
    NO_CACHE,
    PRETTY_PRINT,
    SHOW_GAPS,
    TIME,
    DEBUG
};

static const char usage[] =
    "Usage: hpcstruct [OPTION]... BINARY\n"
    "       hpcstruct [OPTION]... MEASUREMENTS\n"
    "Recovers the functions, loops, inlined calls and lines of a program or library, or of\n"
    "every binary in a measurements directory. hpcprof does this itself for sampled code.\n"
    "\n"
    "  -o, --output FILE   for a binary; - is standard output (default: NAME.hpcstruct)\n"
    "  -j, --jobs N        threads (default: the available cores, up to 16)\n"
    "  -c, --cache DIR     keep results in DIR (default: ~/.cache/plumbline)\n"
    "      --nocache       neither read nor write the cache\n"
    "      --pretty-print  indent the XML\n"
    "      --time          report the time and memory used\n"
    "  -v, --verbose       name each binary of a directory as it is done\n"
    "  -h, --help          show this text\n"
    "  -V, --version       show the version\n";

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"cache", required_argument, NULL, 'c'},
    {"nocache", no_argument, NULL, NO_CACHE},
    {"cpu", required_argument, NULL, CPU},
    {"gpu", required_argument, NULL, GPU},
    {"gpucfg", required_argument, NULL, GPU},
    {"pretty-print", no_argument, NULL, PRETTY_PRINT},
    {"time", no_argument, NULL, TIME},
    {"show-gaps", no_argument, NULL, SHOW_GAPS},
    {"verbose", optional_argument, NULL, 'v'},
    {"debug", optional_argument, NULL, DEBUG},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {"psize", required_argument, NULL, IGNORED},
    {"stack", required_argument, NULL, IGNORED},
    {"jobs-struct", required_argument, NULL, IGNORED},
    {"jobs-parse", required_argument, NULL, IGNORED},
    {"jobs-symtab", required_argument, NULL, IGNORED},
    {"debug-proc", required_argument, NULL, IGNORED},
    {"meas_dir", required_argument, NULL, IGNORED},
    {"include", required_argument, NULL, IGNORED},
    {"replace-path", required_argument, NULL, IGNORED},
    {0},
};

struct cache_choice {
    const char *directory;
    bool none;
};

static int parse_option(struct options *out, struct cache_choice *cache, int option, int argc,
                        char **argv, struct error *err)
{
    switch (option) {
    case 'o':
        out->output = optarg;
        return *optarg ? 0 : error_set(err, "-o needs the name of a file");
    case 'j':
        return argument_jobs(&out->jobs, optarg, err);
    case 'c':
        cache->directory = optarg;
        return *optarg ? 0 : error_set(err, "--cache needs the name of a directory");
    case NO_CACHE:
        cache->none = true;
        return 0;
    case CPU:
        return argument_yes_or_no(&out->wants_binaries, "--cpu", optarg, err);
    case GPU:
        return argument_yes_or_no(&(bool){false}, "--gpu or --gpucfg", optarg, err);
    case PRETTY_PRINT:
        out->indent = true;
        return 0;
    case TIME:
        out->timed = true;
        return 0;
    case 'v':
    case DEBUG:
        out->verbose = argument_is_verbose(argc, argv);
        return 0;
    case 'h':
    case 'V':
        fputs(option == 'h' ? usage : "hpcstruct (" PACKAGE_NAME ") " PACKAGE_VERSION "\n", stdout);
        exit(0);
    case SHOW_GAPS:
        return error_set(err, "--show-gaps is not supported; all of a function's code has a scope");
    case ':':
        return error_set(err, "%s needs a value", argv[optind - 1]);
    case '?':
        if (optopt && optopt < IGNORED && strncmp(argv[optind - 1], "--", 2) != 0)
            return error_set(err, "unknown option -%c", optopt);
        return error_set(err, "unknown or ambiguous option %s", argv[optind - 1]);
    default:
        return 0;
    }
}

int options_parse(struct options *out, int argc, char **argv, struct error *err)
{
    int cores = omp_get_num_procs();
    struct cache_choice cache = {0};
    *out = (struct options){.jobs = cores < MAX_DEFAULT_JOBS ? cores : MAX_DEFAULT_JOBS,
                            .wants_binaries = true};
    for (int option;
         (option = getopt_long(argc, argv, ":o:j:c:s:v::hVM:I:R:", long_options, NULL)) >= 0;)
        if (parse_option(out, &cache, option, argc, argv, err) < 0)
            return -1;
    if (argc - optind != 1)
        return error_set(err, "name one binary or one measurements directory");
    if (cache.directory && cache.none)
        return error_set(err, "give --cache or --nocache, not both");
    out->operand = argv[optind];
    if (!cache.none)
        out->cache_dir =
            cache.directory ? alloc_text(cache.directory) : structure_default_cache_dir();
    return 0;
}
