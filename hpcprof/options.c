/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/arguments.h"

static const char help[] =
    "Usage: hpcprof [OPTION]... MEASUREMENTS...\n"
    "Merge the ranks and threads that hpcrun measured into a database, with the functions,\n"
    "loops, inlined calls and source lines of the code that was sampled.\n"
    "\n"
    "  -o, --output DIR       the database; by default the input's name with 'measurements'\n"
    "                         changed to 'database'\n"
    "      --force            replace the database if it exists; -O DIR is -o DIR --force\n"
    "      --run ID|all       which run of a directory that holds several; the newest\n"
    "      --only-exe NAME    leave out the processes of all other executables\n"
    "  -n, --title TEXT       the name that viewers show; the program's\n"
    "  -I, --include DIR      look for moved source files in DIR, or with DIR/+ below it\n"
    "  -R, --replace-path OLD=NEW\n"
    "                         look for sources and binaries that were under OLD under NEW\n"
    "  -S, --structure FILE   take a binary's structure from a file that hpcstruct wrote\n"
    "  -M, --metric LIST      columns for hpcviewer beside sums: normal, extrema or stats\n"
    "      --metric-db yes|no also write the per-thread files that Hatchet needs; no\n"
    "      --formula NAME=FORMULA\n"
    "                         add a derived metric, such as 'CPI = cycles / instructions'\n"
    "      --mpi-internals    keep the frames inside MPI calls\n"
    "      --no-source        copy no source files\n"
    "      --no-traces        write no *.hpctrace files for a run measured with -t\n"
    "      --nocache          neither read nor write the structure cache\n"
    "  -Q, --dry-run          read everything and write no database\n"
    "  -j, --jobs N           threads; all that are available\n"
    "  -q, --quiet            say only warnings and errors\n"
    "  -v, --verbose          say what each step did, and how long it took\n"
    "  -h, --help             print this help\n"
    "  -V, --version          print the version\n"
    "\n"
    "For a very large run, 'mpirun hpcprof-mpi' takes the same options and makes the same\n"
    "database.\n"
    "\n"
    "Next: hpcview report DATABASE\n";

enum {
    OPTION_FORCE = 256,
    OPTION_RUN,
    OPTION_ONLY_EXE,
    OPTION_FORMULA,
    OPTION_METRIC_DB,
    OPTION_NO_THREAD_LOCAL,
    OPTION_MPI_INTERNALS,
    OPTION_NO_SOURCE,
    OPTION_NO_TRACES,
    OPTION_NO_CACHE,
    OPTION_IGNORED,
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"db", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, OPTION_FORCE},
    {"run", required_argument, NULL, OPTION_RUN},
    {"only-exe", required_argument, NULL, OPTION_ONLY_EXE},
    {"title", required_argument, NULL, 'n'},
    {"name", required_argument, NULL, 'n'},
    {"include", required_argument, NULL, 'I'},
    {"replace-path", required_argument, NULL, 'R'},
    {"replace-prefix", required_argument, NULL, 'R'},
    {"structure", required_argument, NULL, 'S'},
    {"metric", required_argument, NULL, 'M'},
    {"formula", required_argument, NULL, OPTION_FORMULA},
    {"metric-db", required_argument, NULL, OPTION_METRIC_DB},
    {"no-thread-local", no_argument, NULL, OPTION_NO_THREAD_LOCAL},
    {"mpi-internals", no_argument, NULL, OPTION_MPI_INTERNALS},
    {"no-source", no_argument, NULL, OPTION_NO_SOURCE},
    {"no-traces", no_argument, NULL, OPTION_NO_TRACES},
    {"nocache", no_argument, NULL, OPTION_NO_CACHE},
    {"dry-run", no_argument, NULL, 'Q'},
    {"format", required_argument, NULL, 'f'},
    {"jobs", required_argument, NULL, 'j'},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", optional_argument, NULL, 'v'},
    {"debug", optional_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    /* HPCToolkit's, which ask for what we do anyway, or concern its internals. */
    {"remove-redundancy", no_argument, NULL, OPTION_IGNORED},
    {"struct-id", no_argument, NULL, OPTION_IGNORED},
    {"force-metric", no_argument, NULL, OPTION_IGNORED},
    {"dwarf-max-size", required_argument, NULL, OPTION_IGNORED},
    {"normalize", required_argument, NULL, 'N'},
    {"agent-cilk", no_argument, NULL, OPTION_IGNORED},
    {"agent-mpi", no_argument, NULL, OPTION_IGNORED},
    {"agent-pthread", no_argument, NULL, OPTION_IGNORED},
    {"foreign", no_argument, NULL, OPTION_IGNORED},
    {"valgrind-unclean", no_argument, NULL, OPTION_IGNORED},
    {0},
};

static int parse_statistic(unsigned *statistics, const char *word, struct error *err)
{
    if (strcasecmp(word, "none") == 0)
        *statistics = 0;
    else if (strcasecmp(word, "normal") == 0)
        *statistics |= STATISTICS_NORMAL;
    else if (strcasecmp(word, "extrema") == 0)
        *statistics |= STATISTICS_EXTREMA;
    else if (strcasecmp(word, "stats") == 0)
        *statistics |= STATISTICS_NORMAL | STATISTICS_EXTREMA;
    else if (strcasecmp(word, "thread") == 0)
        return error_set(err, "-M thread is not supported; hpcview always has each thread's "
                              "values, and --metric-db yes gives them to hpcviewer");
    else if (strcasecmp(word, "sum") != 0)
        return error_set(err, "-M takes sum, normal, extrema, stats or none, not '%s'", word);
    return 0;
}

static int parse_statistics(unsigned *statistics, const char *text, struct error *err)
{
    char *list = alloc_text(text), *rest = list;
    int rc = 0;
    for (const char *word; rc == 0 && (word = strtok_r(rest, ", ", &rest));)
        rc = parse_statistic(statistics, word, err);
    free(list);
    return rc;
}

static void add_word(word_list *list, const char *word)
{
    vec_push(list, word);
}

static int take_option(struct options *out, int option, const char *value, struct error *err)
{
    switch (option) {
    case 'O':
    case 'o':
        out->force |= option == 'O';
        out->output = value;
        return *value ? 0 : error_set(err, "the database's name is empty");
    case OPTION_FORCE:
        out->force = true;
        return 0;
    case OPTION_RUN:
        add_word(&out->runs, value);
        return 0;
    case OPTION_ONLY_EXE:
        add_word(&out->executables, value);
        return 0;
    case 'n':
        out->title = value;
        return 0;
    case 'I':
        add_word(&out->include_dirs, value);
        return 0;
    case 'R':
        return path_rules_add(&out->rules, value, err);
    case 'S':
        add_word(&out->structures, value);
        return 0;
    case 'M':
        return parse_statistics(&out->database.statistics, value, err);
    case OPTION_FORMULA:
        add_word(&out->formulas, value);
        return 0;
    case OPTION_METRIC_DB:
        return argument_yes_or_no(&out->database.metric_db, "--metric-db", value, err);
    case OPTION_NO_THREAD_LOCAL:
        out->database.metric_db = false;
        return 0;
    case OPTION_MPI_INTERNALS:
        out->mpi_internals = true;
        return 0;
    case OPTION_NO_SOURCE:
        out->no_source = true;
        return 0;
    case OPTION_NO_TRACES:
        out->no_traces = true;
        return 0;
    case OPTION_NO_CACHE:
        out->no_cache = true;
        return 0;
    case 'Q':
        out->dry_run = true;
        return 0;
    case 'f':
        return error_set(err, "--format is not supported: the database is always experiment.xml, "
                              "which hpcviewer opens too, and never meta.db");
    case 'j':
        return argument_jobs(&out->jobs, value, err);
    case 'q':
    case 'v':
        out->verbosity += option == 'v' ? 1 : -1;
        return 0;
    case 'h':
        fputs(help, stdout);
        return 1;
    case 'V':
        puts("hpcprof (" PACKAGE_NAME ") " PACKAGE_VERSION);
        return 1;
    case '0' ... '9': /* the level in -v2 */
    case 'N':
    case OPTION_IGNORED:
        return 0;
    default: /* getopt_long has named the fault */
        return error_set(err, "see hpcprof --help");
    }
}

int options_parse(struct options *out, int argc, char **argv, struct error *err)
{
    *out = (struct options){0};
    static const char short_options[] = "o:O:n:I:R:S:M:N:Qf:j:qvhV0123456789";
    for (int option; (option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1;) {
        if (option == 'v' && !argument_is_verbose(argc, argv))
            continue;
        int rc = take_option(out, option, optarg ?: "", err);
        if (rc != 0)
            return rc;
    }
    for (int i = optind; i < argc; i++)
        add_word(&out->operands, argv[i]);
    if (!out->operands.count)
        return error_set(err,
                         "name the measurements directory that hpcrun made; see hpcprof --help");
    return 0;
}

void options_free(struct options *options)
{
    vec_free(&options->operands);
    vec_free(&options->runs);
    vec_free(&options->executables);
    vec_free(&options->structures);
    vec_free(&options->include_dirs);
    vec_free(&options->formulas);
    path_rules_free(&options->rules);
}
