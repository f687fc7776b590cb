/* Gives each missed record its cause, by taking one thing after another out of the lookup. */
#include "job/preview/mends.h"

struct inquest {
    struct study *study;
    struct mends mends;
    bool *open; /* for each record: it missed, and has no cause yet */
    uint64_t open_count;
    const char *rows; /* "no row", as far as --where lets one say so */
};

/* Gives the cause to the open records that match in the trial, or else to those that do not. */
static bool blame(struct inquest *inquest, const struct verdict *verdicts, bool matching, const char *text)
{
    struct preview *preview = inquest->study->preview;
    uint64_t records = 0;
    for (size_t i = 0; verdicts && i < inquest->study->sample->count; i++) {
        bool is_its = inquest->open[i] && verdict_matches(&verdicts[i]) == matching;
        inquest->open[i] &= !is_its;
        records += is_its;
    }
    inquest->open_count -= records;
    if (records)
        preview->causes[preview->cause_count++] = (struct preview_cause){records, text};
    return text != NULL;
}

#define SAY(inquest, ...) arena_print(&(inquest)->study->preview->arena, (inquest)->study->error, __VA_ARGS__)

static bool blame_empty_values(struct inquest *inquest)
{
    struct study *study = inquest->study;
    const struct binding *binding = study->binding;
    size_t count = study->sample->count;
    struct verdict *verdicts = arena_array(&study->arena, count, sizeof *verdicts, study->error);
    bool in_keys = false;
    for (size_t part = study->plan->match_empty ? binding->keying.count : 0; part < binding->count; part++) {
        const struct comparand *comparand = &binding->comparands[part];
        uint64_t before = inquest->open_count;
        for (size_t i = 0; verdicts && i < count; i++)
            verdicts[i].outcome =
                sample_is_empty(study->sample, comparand, i) ? OUTCOME_MISSED : OUTCOME_MATCHED;
        if (!verdicts ||
            !blame(inquest, verdicts, false, SAY(inquest, "%s is empty", quoted(comparand->name).text)))
            return false;
        in_keys |= part < binding->keying.count && inquest->open_count < before;
    }
    struct change change = {0};
    struct trial trial;
    change_add(&change, OPTION_MATCH_EMPTY, "");
    return !in_keys || mends_try(&inquest->mends, &change, &trial);
}

static bool blame_filters(struct inquest *inquest)
{
    const struct plan *plan = inquest->study->plan;
    struct change change = {0};
    struct trial trial;
    while (plan->filter_count > 1 &&
           (change.dropped_setting = options_next(plan->options, OPTION_WHERE, change.dropped_setting))) {
        if (!mends_try(&inquest->mends, &change, &trial))
            return false;
    }
    change.dropped[OPTION_WHERE] = true;
    return !plan->filter_count || (mends_try(&inquest->mends, &change, &trial) &&
                                   blame(inquest, trial.verdicts, true, "--where hides their rows"));
}

/* Blames the records that miss by these conditions alone. */
static bool blame_unknown(struct inquest *inquest, const struct condition *conditions, size_t count)
{
    struct study *study = inquest->study;
    struct change change = change_to_only(conditions, count);
    struct trial trial = {.verdicts = study->verdicts};
    if (inquest->open_count && count < study->plan->condition_count && !trial_run(study, &change, &trial))
        return false;
    return blame(inquest, trial.verdicts, false,
                 count == 1 ? SAY(inquest, "%s has their %s", inquest->rows, quoted(conditions->record).text)
                            : SAY(inquest, "each part of their key is known, but %s has them together",
                                  inquest->rows));
}

static bool blame_keys(struct inquest *inquest)
{
    struct study *study = inquest->study;
    const struct lookup *lookup = study->binding->lookup;
    size_t count = lookup->keying.count;
    struct condition *keys = arena_array(&study->arena, count, sizeof *keys, study->error);
    for (size_t i = 0; keys && i < count; i++) {
        keys[i] = study->plan->conditions[lookup->key_conditions[i]];
        if (!blame_unknown(inquest, &keys[i], 1))
            return false;
    }
    return keys && (count < 2 || blame_unknown(inquest, keys, count));
}

static struct change change_choice(enum option option, const char *choice)
{
    struct change change = {0};
    change.dropped[option] = true;
    change_add(&change, option, choice);
    return change;
}

static bool blame_as_of(struct inquest *inquest)
{
    const struct plan *plan = inquest->study->plan;
    struct change change = {.dropped[OPTION_STRICT] = true};
    struct trial trial;
    if (plan->strict && !(mends_try(&inquest->mends, &change, &trial) &&
                          blame(inquest, trial.verdicts, true, "--strict passes over an equal value")))
        return false;
    change = (struct change){.dropped[OPTION_WITHIN] = true};
    if (options_given(plan->options, OPTION_WITHIN) &&
        !(mends_try(&inquest->mends, &change, &trial) &&
          blame(inquest, trial.verdicts, true, "the closest row is beyond --within")))
        return false;
    change = change_choice(OPTION_DIRECTION, "nearest");
    if (plan->direction == DIRECTION_NEAREST)
        return true;
    if (!mends_try(&inquest->mends, &change, &trial))
        return false;
    /* Text and addresses have an order, but no distance. */
    change = change_choice(OPTION_DIRECTION, plan->direction == DIRECTION_FORWARD ? "backward" : "forward");
    return trial.verdicts || mends_try(&inquest->mends, &change, &trial);
}

static bool blame_bounds(struct inquest *inquest)
{
    static const char *const choices[] = {"both", "low", "high"};
    enum inclusive now = inquest->study->plan->inclusive;
    for (enum inclusive other = INCLUSIVE_BOTH; now != INCLUSIVE_BOTH && other < INCLUSIVE_NEITHER; other++) {
        struct change change = change_choice(OPTION_INCLUSIVE, choices[other]);
        struct trial trial;
        if (other != now &&
            !(mends_try(&inquest->mends, &change, &trial) &&
              blame(inquest, trial.verdicts, true, "they lie on a bound that --inclusive leaves out")))
            return false;
    }
    return true;
}

static const char *last_cause(struct inquest *inquest)
{
    const struct binding *binding = inquest->study->binding;
    const struct lookup *lookup = binding->lookup;
    const struct constraint *only = lookup->constraint_count == 1 ? lookup->constraints : NULL;
    if (!only || only->kind == CONSTRAINT_UNEQUAL || (only->kind == CONSTRAINT_RANGE && !only->is_between))
        return SAY(inquest, "%s passes the comparisons", inquest->rows);
    static const char *const endings[] = {
        [CONSTRAINT_RANGE] = "lies in no range",
        [CONSTRAINT_PATTERN] = "fits no pattern",
        [CONSTRAINT_NETWORK] = "lies in no network",
        [CONSTRAINT_PREFIX] = "starts with no prefix",
    };
    static const char *const ends[] = {"comes before the first row", "comes after the last row",
                                       "has no row near it"};
    return SAY(inquest, "their %s %s%s", quoted(binding->comparands[binding->count - 1].name).text,
               only->kind == CONSTRAINT_AS_OF ? ends[lookup->plan->direction] : endings[only->kind],
               lookup->keying.count ? " of their key" : "");
}

static bool blame_constraints(struct inquest *inquest)
{
    const struct constraint *indexed = inquest->study->binding->lookup->indexed;
    return !inquest->open_count ||
           ((!indexed || indexed->kind != CONSTRAINT_AS_OF || blame_as_of(inquest)) &&
            blame_bounds(inquest) && blame(inquest, inquest->study->verdicts, false, last_cause(inquest)));
}

bool study_misses(struct study *study)
{
    enum { OTHER_CAUSES = 8 };
    struct preview *preview = study->preview;
    struct inquest inquest = {study,
                              {.study = study},
                              arena_array(&study->arena, study->sample->count, sizeof(bool), study->error),
                              preview->outcomes[OUTCOME_MISSED],
                              study->plan->filter_count ? "no row left by --where" : "no row"};
    for (size_t i = 0; inquest.open && i < study->sample->count; i++)
        inquest.open[i] = study->verdicts[i].outcome == OUTCOME_MISSED;
    bool ok =
        inquest.open &&
        (preview->causes = arena_array(&preview->arena, 2 * study->binding->count + OTHER_CAUSES,
                                       sizeof *preview->causes, study->error)) &&
        (study->copy->table.row_count || blame(&inquest, study->verdicts, false, "the table has no rows")) &&
        blame_empty_values(&inquest) && blame_filters(&inquest) && blame_keys(&inquest) &&
        blame_constraints(&inquest) && mends_seek(&inquest.mends) && mends_choose(&inquest.mends);
    mends_release(&inquest.mends);
    return ok;
}
