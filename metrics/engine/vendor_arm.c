#include "metrics/engine/vendor_arm.h"

#include "metrics/engine/formula.h"
#include "metrics/engine/model_file.h"

#include <string.h>

/* A node, and the event that it counts the cycles of. */
typedef struct Branch {
    const char *name;
    const struct Branch *parent;
    TdDefinition *node;
    const char *numerator;
    int level;
} Branch;

typedef struct {
    TdModel *model;
    const char *path;
    json_t *metrics;
    GHashTable *next_items; /* from a metric's name to its array */
    GHashTable *branches;   /* from a metric's name to its Branch */
    GQueue waiting;         /* of Branch */
} Tree;

static bool read_events(TdModel *model, const char *path, json_t *events, GError **error) {
    const char *name = NULL;
    json_t *event = NULL;
    json_object_foreach(events, name, event) {
        TdSourcePosition place = td_vendor_place(model, path, name);
        if (!g_ascii_isdigit(*td_json_text(event, "code")))
            return td_position_fail(place, error, "the event has no code");
        TdDefinition *definition = td_model_define(model, TD_DEFINES_EVENT, name, place, error);
        if (!definition)
            return false;
        td_definition_encode(definition,
                             (TdEncoding){TD_EVENT_CORE, td_json_code(event, "code"), 0});
    }
    return true;
}

static TdDefinition *define(const Tree *tree, TdDefines kind, const char *name, GError **error) {
    const json_t *metric = json_object_get(tree->metrics, name);
    return td_vendor_define(tree->model, kind, name, td_json_text(metric, "title"),
                            td_json_text(metric, "description"),
                            td_vendor_place(tree->model, tree->path, name), error);
}

static const char *first_name(TdModel *model, const char *formula) {
    while (*formula && td_formula_name_length(formula) == 0)
        formula++;
    g_autofree char *name = g_strndup(formula, td_formula_name_length(formula));
    return td_model_keep(model, name);
}

/* Arm gives a deeper node as a share of some stalled cycles. This is the ancestor that stands for
 * those cycles, by which the share is multiplied; NULL if they are all cycles. */
static const Branch *base_of(TdModel *model, const Branch *branch, const char *formula) {
    const char *slash = strchr(formula, '/');
    const char *divisor = first_name(model, slash ? slash : "");
    const Branch *base = strcmp(divisor, "CPU_CYCLES") == 0 ? NULL : branch->parent;
    while (base && base->parent && strcmp(base->numerator, divisor) != 0)
        base = base->parent;
    return base;
}

static bool read_node(Tree *tree, Branch *branch, GError **error) {
    const json_t *metric = json_object_get(tree->metrics, branch->name);
    const char *formula = td_json_text(metric, "formula");
    TdDefinition *node = branch->node = define(tree, TD_DEFINES_NODE, branch->name, error);
    if (!node)
        return false;
    branch->numerator = first_name(tree->model, formula);
    bool in_slots = strstr(td_json_text(metric, "units"), "slots") != NULL;
    const Branch *base = in_slots ? NULL : base_of(tree->model, branch, formula);
    TdQuantity *quantity = &node->quantity;
    quantity->parent_id = branch->parent ? branch->parent->node->name : NULL;
    quantity->unit = base ? base->node->quantity.unit : in_slots ? TD_UNIT_SLOTS : TD_UNIT_CYCLES;
    quantity->stacks = in_slots || base == branch->parent;
    if (!node->above && !node->threshold.formula)
        node->above = branch->level > 2 ? "5" : "10";
    g_autofree char *lower = g_ascii_strdown(formula, -1);
    g_autofree char *scaled =
        g_strdup_printf("%s%s(%s) / 100", base ? base->node->name : "", base ? " * " : "", lower);
    return td_model_add_form(tree->model, node, scaled, node->place, error);
}

/* Items that are no metrics name groups of them, which are further reading and not nodes. */
static void add_branches(Tree *tree, const json_t *names, const Branch *parent) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || !json_object_get(tree->metrics, name) ||
            g_hash_table_contains(tree->branches, name))
            continue;
        Branch *branch = g_new(Branch, 1);
        *branch = (Branch){.name = name, .parent = parent, .level = parent ? parent->level + 1 : 1};
        g_hash_table_insert(tree->branches, (char *)name, branch);
        g_queue_push_tail(&tree->waiting, branch);
    }
}

/* Level by level, since a node may also be named as a next step from a deeper one. */
static bool read_tree(Tree *tree, const json_t *decisions, GError **error) {
    const json_t *listed = json_object_get(decisions, "metrics");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *entry = json_array_get(listed, i);
        g_hash_table_insert(tree->next_items, (char *)td_json_text(entry, "name"),
                            json_object_get(entry, "next_items"));
    }
    add_branches(tree, json_object_get(decisions, "root_nodes"), NULL);
    for (Branch *branch; (branch = g_queue_pop_head(&tree->waiting));) {
        if (!read_node(tree, branch, error)) {
            g_queue_clear(&tree->waiting);
            return false;
        }
        add_branches(tree, g_hash_table_lookup(tree->next_items, branch->name), branch);
    }
    return true;
}

static bool read_other_metrics(const Tree *tree, GError **error) {
    const char *name = NULL;
    json_t *metric = NULL;
    json_object_foreach(tree->metrics, name, metric) {
        if (g_hash_table_contains(tree->branches, name))
            continue;
        TdDefinition *definition = define(tree, TD_DEFINES_METRIC, name, error);
        if (!definition)
            return false;
        bool percent = g_str_has_prefix(td_json_text(metric, "units"), "percent");
        definition->quantity.unit = percent ? TD_UNIT_PERCENT : TD_UNIT_RATIO;
        definition->quantity.is_share = percent;
        g_autofree char *lower = g_ascii_strdown(td_json_text(metric, "formula"), -1);
        g_autofree char *formula = g_strdup_printf(percent ? "(%s) / 100" : "%s", lower);
        if (!td_model_add_form(tree->model, definition, formula, definition->place, error))
            return false;
    }
    return true;
}

bool td_arm_read(TdModel *model, const char *path, const json_t *root, GError **error) {
    if (!td_model_read(model, path, "include arm/vendor-file", NULL, error) ||
        !read_events(model, path, json_object_get(root, "events"), error))
        return false;
    const char *product =
        td_json_text(json_object_get(root, "product_configuration"), "product_name");
    g_autofree char *title = g_strconcat("Arm ", *product ? product : model->name, NULL);
    model->title = td_model_keep(model, title);

    g_autoptr(GHashTable) next_items = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) branches = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Tree tree = {model, path, json_object_get(root, "metrics"), next_items, branches, G_QUEUE_INIT};
    const json_t *method =
        json_object_get(json_object_get(root, "methodologies"), "topdown_methodology");
    return read_tree(&tree, json_object_get(method, "decision_tree"), error) &&
           read_other_metrics(&tree, error);
}
