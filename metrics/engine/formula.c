#include "metrics/engine/formula.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *text;
    const char *at;
    GStringChunk *strings;
    TdProgram *program;
    unsigned nesting;
    GError *error;
} Parser;

typedef enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_OPERAND,
} Level;

typedef struct {
    const char *symbol;
    Level level;
    TdOp op;
    bool swapped;
} Operator;

/* Longer symbols come first. Intel's files write "> =" with a space. */
static const Operator operators[] = {
    {"or", LEVEL_OR, TD_OP_OR, false},
    {"||", LEVEL_OR, TD_OP_OR, false},
    {"|", LEVEL_OR, TD_OP_OR, false},
    {"and", LEVEL_AND, TD_OP_AND, false},
    {"&&", LEVEL_AND, TD_OP_AND, false},
    {"&", LEVEL_AND, TD_OP_AND, false},
    {"<=", LEVEL_COMPARISON, TD_OP_AT_MOST, false},
    {"< =", LEVEL_COMPARISON, TD_OP_AT_MOST, false},
    {">=", LEVEL_COMPARISON, TD_OP_AT_MOST, true},
    {"> =", LEVEL_COMPARISON, TD_OP_AT_MOST, true},
    {"==", LEVEL_COMPARISON, TD_OP_EQUAL, false},
    {"<", LEVEL_COMPARISON, TD_OP_LESS, false},
    {">", LEVEL_COMPARISON, TD_OP_LESS, true},
    {"+", LEVEL_SUM, TD_OP_ADD, false},
    {"-", LEVEL_SUM, TD_OP_SUBTRACT, false},
    {"*", LEVEL_PRODUCT, TD_OP_MULTIPLY, false},
    {"/", LEVEL_PRODUCT, TD_OP_DIVIDE, false},
};

static const struct {
    const char *name;
    TdOp op;
} functions[] = {
    {"min", TD_OP_MIN},
    {"max", TD_OP_MAX},
    {"share", TD_OP_SHARE},
    {"d_ratio", TD_OP_SHARE},
};

size_t td_formula_name_length(const char *text) {
    if (!g_ascii_isalpha(*text) && *text != '_')
        return 0;
    size_t length = 1;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_.:", text[length])))
        length++;
    return length;
}

static void skip_spaces(Parser *parser) {
    while (g_ascii_isspace(*parser->at))
        parser->at++;
}

static bool take(Parser *parser, const char *symbol) {
    skip_spaces(parser);
    if (parser->error || g_ascii_tolower(*parser->at) != *symbol)
        return false;
    size_t length = strlen(symbol);
    if (g_ascii_strncasecmp(parser->at, symbol, length) != 0 ||
        (g_ascii_isalpha(*symbol) && td_formula_name_length(parser->at) != length))
        return false;
    parser->at += length;
    return true;
}

static uint32_t expected(Parser *parser, const char *what) {
    if (!parser->error)
        g_set_error(&parser->error, TD_ERROR, TD_ERROR_MALFORMED, "expected %s%s", what,
                    *parser->at ? "" : ", but the formula ends");
    return TD_NONE;
}

static bool enter(Parser *parser) {
    if (parser->error)
        return false;
    if (++parser->nesting > TD_MAX_FORMULA_NESTING)
        return td_fail(&parser->error, TD_ERROR_LIMIT, "the formula nests more than %d deep",
                       TD_MAX_FORMULA_NESTING);
    if (parser->program->len > TD_MAX_FORMULA_STEPS)
        return td_fail(&parser->error, TD_ERROR_LIMIT, "the formula has more than %d parts",
                       TD_MAX_FORMULA_STEPS);
    return true;
}

static uint32_t parse_choice(Parser *parser);
static uint32_t parse_level(Parser *parser, Level level);

static uint32_t parse_call(Parser *parser, TdOp op) {
    if (!take(parser, "("))
        return expected(parser, "(");
    uint32_t result = parse_choice(parser);
    if (!take(parser, ","))
        return expected(parser, "a comma and a second argument");
    /* No more than two, so that a decimal comma cannot pass for a further argument. */
    result = td_program_apply(parser->program, op, result, parse_choice(parser));
    return take(parser, ")") ? result : expected(parser, ")");
}

static uint32_t parse_number(Parser *parser) {
    char *end = NULL;
    double number = g_ascii_strtod(parser->at, &end);
    if (end == parser->at || !isfinite(number))
        return expected(parser, "a number");
    parser->at = end;
    return td_program_number(parser->program, number);
}

static uint32_t parse_name(Parser *parser) {
    size_t length = td_formula_name_length(parser->at);
    if (length == 0)
        return expected(parser, "a number, a name or (");
    TdStep step = td_step(TD_OP_NAME);
    step.name = g_string_chunk_insert_len(parser->strings, parser->at, (gssize)length);
    step.index = (uint32_t)(parser->at - parser->text);
    parser->at += length;
    return td_program_add(parser->program, step);
}

static uint32_t parse_operand(Parser *parser) {
    if (take(parser, "(")) {
        uint32_t inside = parse_choice(parser);
        return take(parser, ")") ? inside : expected(parser, "an operator or )");
    }
    if (take(parser, "-")) {
        uint32_t zero = td_program_number(parser->program, 0);
        uint32_t negated = parse_level(parser, LEVEL_OPERAND);
        return td_program_apply(parser->program, TD_OP_SUBTRACT, zero, negated);
    }
    if (take(parser, "not"))
        return td_program_apply(parser->program, TD_OP_NOT, parse_level(parser, LEVEL_COMPARISON),
                                TD_NONE);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (take(parser, functions[i].name))
            return parse_call(parser, functions[i].op);
    return g_ascii_isdigit(*parser->at) || *parser->at == '.' ? parse_number(parser)
                                                              : parse_name(parser);
}

static const Operator *take_operator(Parser *parser, Level level) {
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].level == level && take(parser, operators[i].symbol))
            return &operators[i];
    return NULL;
}

static uint32_t parse_level(Parser *parser, Level level) {
    if (level == LEVEL_OPERAND) {
        uint32_t operand = enter(parser) ? parse_operand(parser) : TD_NONE;
        parser->nesting--;
        return operand;
    }
    uint32_t left = parse_level(parser, level + 1);
    for (const Operator *found; (found = take_operator(parser, level));) {
        uint32_t right = parse_level(parser, level + 1);
        left = td_program_apply(parser->program, found->op, found->swapped ? right : left,
                                found->swapped ? left : right);
    }
    return left;
}

static uint32_t parse_choice(Parser *parser) {
    uint32_t value = parse_level(parser, LEVEL_OR);
    if (!take(parser, "if"))
        return value;
    TdStep step = td_step(TD_OP_CHOOSE);
    step.operands[1] = value;
    step.operands[0] = parse_level(parser, LEVEL_OR);
    if (take(parser, "else") && enter(parser)) {
        step.operands[2] = parse_choice(parser);
        parser->nesting--;
    }
    return td_program_add(parser->program, step);
}

TdProgram *td_formula_parse(const char *text, GStringChunk *strings, size_t *offset,
                            GError **error) {
    g_autoptr(TdProgram) program = td_program_new();
    Parser parser = {.text = text, .at = text, .strings = strings, .program = program};
    parse_choice(&parser);
    if (*parser.at == ',' && g_ascii_isdigit(parser.at[1]))
        expected(&parser, "an operator; numbers take a decimal point, not a comma");
    else if (*parser.at)
        expected(&parser, "an operator");
    if (!parser.error)
        return g_steal_pointer(&program);
    *offset = (size_t)(parser.at - text);
    g_propagate_error(error, parser.error);
    return NULL;
}
