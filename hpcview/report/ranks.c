/* SPDX-License-Identifier: BSD-3-Clause */
/* ranks.c - the ranks that are missing or ended badly, and where the ranks last stood. */
#include "hpcview/report/report.h"

#include <signal.h>
#include <string.h>

#include "hpcview/label.h"

enum {
    MAX_GROUPS = 6,
    RANKS_WIDTH = 22,
    LIST_WIDTH = 44
};

/* Ranks with the same key are named together. */
struct member {
    int64_t key;
    int32_t rank;
};

typedef VEC(struct member) member_list;

struct group {
    const struct member *members;
    size_t count;
};

typedef VEC(struct group) group_list;

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->rank, b->rank);
}

static group_list make_groups(member_list *members)
{
    group_list groups = {0};
    vec_sort(members, compare_members);
    for (size_t i = 0; i < members->count; i++) {
        if (!i || members->at[i].key != members->at[i - 1].key)
            vec_push(&groups, (struct group){.members = &members->at[i]});
        groups.at[groups.count - 1].count++;
    }
    return groups;
}

static struct label name_ranks(const struct database *db, struct group group, int width)
{
    if (db->world_size <= 1)
        return label_format("the program");
    int32_t *ranks = alloc_zeroed(group.count, sizeof *ranks);
    for (size_t i = 0; i < group.count; i++)
        ranks[i] = group.members[i].rank;
    struct label list = label_ranks(ranks, group.count, width);
    free(ranks);
    return list;
}

static json_t *ranks_json(struct group group)
{
    json_t *ranks = json_array();
    for (size_t i = 0; i < group.count; i++)
        json_array_append_new(ranks, json_integer(group.members[i].rank));
    return ranks;
}

/* A key holds the trouble above its exit status or signal. */
enum trouble {
    KILLED,
    UNFINISHED,
    CUT_SHORT,
    EXECED,
    FAILED
};

static int64_t trouble_key(enum trouble trouble, int code)
{
    return (int64_t)trouble << 32 | (uint32_t)code;
}

static struct label describe_signal(int number)
{
    static const char *const names[] = {
        [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
        [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",   [SIGKILL] = "KILL",
        [SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE",
        [SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU"};
    if ((size_t)number < COUNT_OF(names) && names[number])
        return label_format("killed by SIG%s (signal %d)", names[number], number);
    return label_format("killed by signal %d", number);
}

static struct label describe_trouble(int64_t key)
{
    switch (key >> 32) {
    case KILLED:
        return describe_signal((int32_t)key);
    case UNFINISHED:
        return label_format("unfinished (killed, still running, or out of disk)");
    case CUT_SHORT:
        return label_format("measurement file cut short or damaged");
    case EXECED:
        return label_format("became another program (exec)");
    default:
        return label_format("exited with status %d", (int32_t)key);
    }
}

static member_list find_troubles(const struct report *report)
{
    static const enum trouble of_ending[] = {[ENDING_EXITED] = FAILED,
                                             [ENDING_SIGNALLED] = KILLED,
                                             [ENDING_UNFINISHED] = UNFINISHED,
                                             [ENDING_EXECED] = EXECED};
    member_list members = {0};
    for (size_t i = 0; i < report->db->processes.count; i++) {
        const struct process_health *health = &report->health.processes[i];
        int32_t rank = report->db->processes.at[i].rank;
        if (rank >= 0 && (health->ending != ENDING_EXITED || health->code))
            vec_push(&members,
                     (struct member){trouble_key(of_ending[health->ending], health->code), rank});
        if (rank >= 0 && health->cut_short)
            vec_push(&members, (struct member){trouble_key(CUT_SHORT, 0), rank});
    }
    return members;
}

static void print_trouble(const struct report *report, struct group group)
{
    static const char *const kinds[] = {"killed", "unfinished", "cut_short", "execed", "failed"};
    int64_t key = group.members->key;
    report_append(report, "troubles",
                  json_pack("{ss so si}", "kind", kinds[key >> 32], "ranks", ranks_json(group),
                            "code", (int32_t)key));
    page_item(report->page, "%s: %s", name_ranks(report->db, group, LIST_WIDTH).text,
              describe_trouble(key).text);
}

static void record_texts(const struct report *report, const char *kind, text_list texts)
{
    for (size_t i = 0; i < texts.count; i++)
        report_append(report, "troubles",
                      json_pack("{ss so}", "kind", kind, "text", jsonify_text(texts.at[i])));
}

bool report_troubled_ranks(const struct report *report)
{
    const struct database *db = report->db;
    text_list missing = health_texts(&report->health, "missing_ranks");
    text_list unreadable = health_texts(&report->health, "unreadable_file");
    member_list members = find_troubles(report);
    group_list groups = make_groups(&members);
    bool any = missing.count || unreadable.count || groups.count;
    if (any) {
        page_gap(report->page);
        report_warning(report, "incomplete",
                       "the run may be incomplete. The numbers cover only what was measured.");
    }
    record_texts(report, "missing", missing);
    record_texts(report, "unreadable", unreadable);
    for (size_t i = 0; i < missing.count; i++)
        page_item(report->page, "%s %s: missing, with no measurement (the job had %s)",
                  strpbrk(missing.at[i], ",-") ? "ranks" : "rank",
                  label_fit(missing.at[i], 36).text,
                  label_count(db->world_size, "rank", "ranks").text);
    for (size_t i = 0; i < groups.count; i++)
        print_trouble(report, groups.at[i]);
    if (unreadable.count)
        page_item(report->page, "%s left out: %s",
                  label_count((double)unreadable.count, "file", "files").text,
                  label_fit(unreadable.at[0], PAGE_WIDTH - 26).text);
    vec_free(&groups);
    vec_free(&members);
    vec_free(&unreadable);
    vec_free(&missing);
    return any;
}

struct label report_describe_stack(const struct profile *profile, uint32_t frame, int width)
{
    const struct database *db = profile->db;
    struct label site = label_call_site(db, frame, 24);
    struct label stack = label_format("%s%s%s", label_name(context_name(db, frame), 36).text,
                                      *site.text ? ", called at " : "", site.text);
    while ((frame = profile_caller(profile, frame)) != DATABASE_NONE &&
           !context_is_plain_root(db, frame)) {
        struct label caller = label_name(context_name(db, frame), 36);
        if (label_width(caller.text) + label_width(stack.text) + 9 > width)
            return label_format(".. > %s", stack.text);
        stack = label_format("%s > %s", caller.text, stack.text);
    }
    return stack;
}

json_t *report_stack_json(const struct profile *profile, uint32_t frame)
{
    if (frame == DATABASE_NONE)
        return json_null();
    json_t *stack = json_array();
    for (; frame != DATABASE_NONE && !context_is_plain_root(profile->db, frame);
         frame = profile_caller(profile, frame))
        json_array_insert_new(stack, 0, jsonify_code(profile->db, frame));
    return stack;
}

/* The odd ones out come first: the others are usually waiting for them. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return a->count != b->count ? COMPARE(a->count, b->count)
                                : COMPARE(a->members->rank, b->members->rank);
}

static void print_stack_group(const struct report *report, struct group group)
{
    int64_t frame = group.members->key;
    page_row(
        report->page, name_ranks(report->db, group, RANKS_WIDTH).text,
        frame == DATABASE_NONE
            ? "no sample was taken"
            : report_describe_stack(report->profile, frame, PAGE_WIDTH - RANKS_WIDTH - 3).text);
}

static void print_stack_groups(const struct report *report, const group_list *groups)
{
    static const struct page_column columns[] = {{"ranks", 2, -RANKS_WIDTH}, {"stack", 1, 0}};
    page_heading(report->page, "Last seen running in", NULL);
    page_plain_table(report->page, columns, COUNT_OF(columns));
    for (size_t i = 0; i < groups->count; i++) {
        struct group group = groups->at[i];
        report_append(report, "last_seen",
                      json_pack("{so so}", "ranks", ranks_json(group), "stack",
                                report_stack_json(report->profile, group.members->key)));
        if (i < MAX_GROUPS - 1 || i == groups->count - 1) /* the largest is always shown */
            print_stack_group(report, group);
        else if (i == MAX_GROUPS - 1)
            page_row(report->page, label_format("(%s; see thread.last_context_id in hpcview query)",
                                                label_count((double)(groups->count - MAX_GROUPS),
                                                            "more place", "more places")
                                                    .text)
                                       .text);
    }
}

void report_last_stacks(const struct report *report)
{
    member_list members = {0};
    for (size_t i = 0; i < report->db->processes.count; i++) {
        const struct process_health *health = &report->health.processes[i];
        int32_t rank = report->db->processes.at[i].rank;
        bool finished = health->ending == ENDING_EXITED && !health->code;
        if (rank < 0 || finished)
            continue;
        uint32_t place = health->last_context;
        if (place != DATABASE_NONE)
            place = health_telling_frame(report->profile, place);
        vec_push(&members, (struct member){place, rank});
    }
    group_list groups = make_groups(&members);
    vec_sort(&groups, compare_groups);
    if (groups.count)
        print_stack_groups(report, &groups);
    vec_free(&groups);
    vec_free(&members);
}
