/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/formula/formula.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "lib/base/alloc.h"

#define MAX_NESTING 32

enum kind {
    STEP_NUMBER,
    STEP_OPERAND,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_SQRT,
    STEP_MIN,
    STEP_MAX,
    STEP_POW,
    STEP_KINDS
};

static const char *const spellings[STEP_KINDS] = {
    [STEP_ADD] = "+",     [STEP_SUBTRACT] = "-", [STEP_MULTIPLY] = "*", [STEP_DIVIDE] = "/",
    [STEP_SQRT] = "sqrt", [STEP_MIN] = "min",    [STEP_MAX] = "max",    [STEP_POW] = "pow",
};

struct parser {
    struct formula *out;
    const char *at;
    const char *const *names;
    size_t name_count;
    unsigned nesting;
    struct error *err;
};

/* The parsing functions return the step that holds their result, or -1. */
static int parse_sum(struct parser *parser);

static int add_step(struct parser *parser, struct formula_step step)
{
    if (parser->out->count == FORMULA_MAX_STEPS)
        return error_set(parser->err, "it has more than %d parts", FORMULA_MAX_STEPS);
    parser->out->steps[parser->out->count] = step;
    return (int)parser->out->count++;
}

static int combine(struct parser *parser, enum kind kind, int left, int right)
{
    if (left < 0 || right < 0)
        return -1;
    return add_step(parser, (struct formula_step){kind, (uint8_t)left, (uint8_t)right, 0, 0});
}

static void skip_spaces(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool take(struct parser *parser, char sign)
{
    skip_spaces(parser);
    bool found = *parser->at == sign;
    parser->at += found;
    return found;
}

static int expected(struct parser *parser, const char *what)
{
    if (!*parser->at)
        return error_set(parser->err, "%s is missing at its end", what);
    return error_set(parser->err, "expected %s at '%.40s'", what, parser->at);
}

/* The length of `name` if it stands here as a whole word, else 0. */
static size_t match(const char *at, const char *name)
{
    size_t length = strlen(name);
    if (strncasecmp(at, name, length) != 0)
        return 0;
    return isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':' ? 0
                                                                                        : length;
}

static int parse_arguments(struct parser *parser, enum kind kind)
{
    if (!take(parser, '('))
        return expected(parser, "'('");
    int left = parse_sum(parser), right = left;
    if (left >= 0 && kind != STEP_SQRT)
        right = take(parser, ',') ? parse_sum(parser) : expected(parser, "','");
    if (right >= 0 && !take(parser, ')'))
        return expected(parser, "')'");
    return combine(parser, kind, left, right);
}

static int parse_number(struct parser *parser)
{
    char *end;
    double number = strtod(parser->at, &end);
    if (end == parser->at || !isfinite(number))
        return expected(parser, "a number");
    parser->at = end;
    return add_step(parser, (struct formula_step){STEP_NUMBER, .number = number});
}

static int parse_word(struct parser *parser)
{
    size_t longest = 0;
    uint32_t operand = 0;
    for (uint32_t i = 0; i < parser->name_count; i++)
        if (match(parser->at, parser->names[i]) > longest) {
            longest = strlen(parser->names[i]);
            operand = i;
        }
    parser->at += longest;
    if (longest)
        return add_step(parser, (struct formula_step){STEP_OPERAND, .operand = operand});
    for (enum kind kind = STEP_SQRT; kind < STEP_KINDS; kind++)
        if (match(parser->at, spellings[kind])) {
            parser->at += strlen(spellings[kind]);
            return parse_arguments(parser, kind);
        }
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return parse_number(parser);
    int length = (int)strcspn(parser->at, " \t\r\n+*/(),");
    if (!length)
        return expected(parser, "a metric or a number");
    return error_set(parser->err, "there is no metric '%.*s'", length, parser->at);
}

static int parse_factor(struct parser *parser)
{
    if (++parser->nesting > MAX_NESTING)
        return error_set(parser->err, "it nests more than %d deep", MAX_NESTING);
    int result;
    if (take(parser, '-')) {
        int zero = add_step(parser, (struct formula_step){.kind = STEP_NUMBER});
        result = zero < 0 ? -1 : combine(parser, STEP_SUBTRACT, zero, parse_factor(parser));
    } else if (take(parser, '(')) {
        result = parse_sum(parser);
        if (result >= 0 && !take(parser, ')'))
            result = expected(parser, "')'");
    } else {
        result = parse_word(parser);
    }
    parser->nesting--;
    return result;
}

/* Parts joined by `first` or by the operator after it, from left to right. */
static int parse_chain(struct parser *parser, enum kind first, int (*parse_part)(struct parser *))
{
    int result = parse_part(parser);
    while (result >= 0) {
        bool is_first = take(parser, *spellings[first]);
        if (!is_first && !take(parser, *spellings[first + 1]))
            break;
        result = combine(parser, is_first ? first : first + 1, result, parse_part(parser));
    }
    return result;
}

static int parse_product(struct parser *parser)
{
    return parse_chain(parser, STEP_MULTIPLY, parse_factor);
}

static int parse_sum(struct parser *parser)
{
    return parse_chain(parser, STEP_ADD, parse_product);
}

int formula_parse(struct formula *out, const char *text, const char *const *names,
                  size_t name_count, struct error *err)
{
    struct parser parser = {out, text, names, name_count, 0, err};
    out->count = 0;
    if (parse_sum(&parser) < 0)
        return -1;
    skip_spaces(&parser);
    return *parser.at ? expected(&parser, "an operator") : 0;
}

bool formula_uses(const struct formula *formula, uint32_t operand)
{
    for (uint32_t i = 0; i < formula->count; i++)
        if (formula->steps[i].kind == STEP_OPERAND && formula->steps[i].operand == operand)
            return true;
    return false;
}

static double apply(enum kind kind, double left, double right)
{
    switch (kind) {
    case STEP_ADD:
        return left + right;
    case STEP_SUBTRACT:
        return left - right;
    case STEP_MULTIPLY:
        return left * right;
    case STEP_DIVIDE:
        return right == 0 ? NAN : left / right;
    case STEP_SQRT:
        return sqrt(left);
    case STEP_MIN:
        return fmin(left, right);
    case STEP_MAX:
        return fmax(left, right);
    default:
        return pow(left, right);
    }
}

double formula_evaluate(const struct formula *formula, const double *operands)
{
    double values[FORMULA_MAX_STEPS], last = NAN;
    for (uint32_t i = 0; i < formula->count; i++) {
        const struct formula_step *step = &formula->steps[i];
        if (step->kind == STEP_NUMBER)
            last = step->number;
        else if (step->kind == STEP_OPERAND)
            last = operands[step->operand];
        else
            last = apply(step->kind, values[step->left], values[step->right]);
        if (!isfinite(last))
            return NAN;
        values[i] = last;
    }
    return last;
}

struct writer {
    FILE *out;
    const struct formula_step *steps;
    size_t first_id, id_step;
};

/* With no exponent, which not every reader takes. */
static void write_number(FILE *out, double number)
{
    int decimals = number == floor(number) ? 0 : 16 - (int)floor(log10(number));
    fprintf(out, "%.*f", decimals, number);
}

static void write_step(const struct writer *writer, uint32_t index)
{
    const struct formula_step *step = &writer->steps[index];
    if (step->kind == STEP_NUMBER)
        return write_number(writer->out, step->number);
    if (step->kind == STEP_OPERAND) {
        fprintf(writer->out, "$%zu", writer->first_id + step->operand * writer->id_step);
        return;
    }
    bool is_function = step->kind >= STEP_SQRT;
    fprintf(writer->out, "%s(", is_function ? spellings[step->kind] : "");
    write_step(writer, step->left);
    if (step->kind != STEP_SQRT) {
        fprintf(writer->out, is_function ? "%s " : " %s ",
                is_function ? "," : spellings[step->kind]);
        write_step(writer, step->right);
    }
    fputc(')', writer->out);
}

void formula_write(FILE *out, const struct formula *formula, size_t first_id, size_t id_step)
{
    write_step(&(struct writer){out, formula->steps, first_id, id_step}, formula->count - 1);
}
