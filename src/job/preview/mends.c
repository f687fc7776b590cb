#include "job/preview/mends.h"

#include "job/preview/scout.h"

struct offer {
    struct preview_mend mend;
    const struct verdict *verdicts;
    bool told;
};

/* Of those that mend the same records, the first is told: so the loosest is last. */
static const enum type types[] = {TYPE_TEXT, TYPE_NOCASE, TYPE_NUMBER, TYPE_DATE, TYPE_IP, TYPE_DIGITS};

/* `sides` are the columns whose values make the example; NULL for none. */
static bool offer(struct mends *mends, const struct change *change, const struct trial *trial,
                  const struct sides *sides)
{
    struct study *study = mends->study;
    struct offer made = {trial->mend, trial->verdicts, false};
    if (made.mend.gained <= made.mend.lost)
        return true;
    if (sides) {
        const struct comparand *own = &sides->of[SIDE_INPUT], *table = &sides->of[SIDE_TABLE];
        struct text value = cell_text(study->sample->columns[own->column][trial->first_gained]);
        struct text other = row_span(trial->first_row, table->column, 1);
        made.mend.example =
            text_equal(value, other)
                ? arena_print(&study->preview->arena, study->error, "%s is in the table's column %s",
                              quoted(value).text, quoted(table->name).text)
                : arena_print(&study->preview->arena, study->error, "%s would find %s", quoted(value).text,
                              quoted(other).text);
    }
    return (!sides || made.mend.example) && change_describe(study, change, &made.mend) &&
           buffer_append(&mends->offers, &made, sizeof made, study->error);
}

bool mends_try(struct mends *mends, const struct change *change, struct trial *trial)
{
    return trial_run(mends->study, change, trial) && offer(mends, change, trial, NULL);
}

static struct condition *copy_conditions(struct study *study)
{
    size_t size = study->plan->condition_count * sizeof(struct condition);
    struct condition *conditions = arena_take(&study->arena, size, study->error);
    return conditions ? memcpy(conditions, study->plan->conditions, size) : NULL;
}

static bool add_nulls(struct study *study, struct change *change, enum side side,
                      const struct obstacles *obstacles)
{
    for (size_t i = 0; i < obstacles->null_count; i++) {
        const char *text = arena_copy(&study->arena, obstacles->nulls[i], study->error);
        if (!text)
            return false;
        change_add(change, option_on(side, OPTION_NULL), text);
    }
    return true;
}

/* For a type that would stop the run: tries it with what else it needs, each way that is open. */
static bool try_remedies(struct mends *mends, const struct change *plain, const struct sides *sides,
                         enum type type)
{
    static const char *const dates[] = {"dmy", "mdy"}, *const decimals[] = {"comma", "point"};
    struct study *study = mends->study;
    enum option notation = type == TYPE_DATE ? OPTION_DATES : OPTION_DECIMAL;
    struct change nulled = *plain;
    bool is_open[2];
    for (enum side side = SIDE_INPUT; side <= SIDE_TABLE; side++) {
        struct obstacles obstacles;
        if (!scout_obstacles(study, sides, side, type, &obstacles) ||
            !add_nulls(study, &nulled, side, &obstacles))
            return false;
        is_open[side] =
            obstacles.needs_notation && !options_given(study->plan->options, option_on(side, notation));
    }
    /* Each side's digit of `way` is 0 for no option, or 1 + a choice. */
    for (unsigned way = 0; way < 9; way++) {
        const unsigned choices[] = {way % 3, way / 3};
        if ((choices[SIDE_INPUT] && !is_open[SIDE_INPUT]) || (choices[SIDE_TABLE] && !is_open[SIDE_TABLE]))
            continue;
        struct change change = nulled;
        for (enum side side = SIDE_INPUT; side <= SIDE_TABLE; side++) {
            if (choices[side])
                change_add(&change, option_on(side, notation),
                           (type == TYPE_DATE ? dates : decimals)[choices[side] - 1]);
        }
        struct trial trial;
        if (!trial_run(study, &change, &trial))
            return false;
        if (trial.bad_values && !options_given(study->asked, OPTION_BAD_ROWS))
            change_add(&change, OPTION_BAD_ROWS, "bad-rows.txt");
        if (!offer(mends, &change, &trial, sides))
            return false;
    }
    return true;
}

static bool try_type(struct mends *mends, size_t index, const struct sides *sides, enum type type)
{
    struct study *study = mends->study;
    struct condition *conditions = copy_conditions(study);
    struct change change = {.conditions = conditions, .condition_count = study->plan->condition_count};
    struct trial trial;
    if (!conditions)
        return false;
    conditions[index].stated = (struct stated_type){true, type};
    if (!trial_run(study, &change, &trial))
        return false;
    if (trial.verdicts && !trial.bad_values)
        return offer(mends, &change, &trial, sides);
    return type_is_textual(type) || try_remedies(mends, &change, sides, type);
}

/* Keeps `type` as the best of a key's part if, by that part alone, more records match than `most`. */
static bool rate_part(struct study *study, struct condition *best, struct stated_type type, uint64_t *most)
{
    struct condition part = *best;
    part.stated = type;
    struct change change = change_to_only(&part, 1);
    struct trial trial;
    if (!trial_run(study, &change, &trial))
        return false;
    if (!trial.bad_values && !trial.mend.lost && trial.mend.gained > *most) {
        *most = trial.mend.gained;
        *best = part;
    }
    return true;
}

static bool may_have_type(const struct condition *condition, const struct sides *sides, enum type type)
{
    enum type now = sides->of[SIDE_TABLE].type;
    bool is_textual = condition->relation == RELATION_PREFIX || condition->relation == RELATION_PATTERN;
    return type != now && (type != TYPE_TEXT || now == TYPE_BYTES) &&
           (condition->relation == RELATION_EQUAL || (is_textual && type_is_textual(type)));
}

/* Each condition's type is changed alone, and then, for keys that miss in several parts, all together. */
static bool seek_types(struct mends *mends)
{
    struct study *study = mends->study;
    size_t count = study->plan->condition_count, changed = 0;
    struct condition *best = copy_conditions(study);
    for (size_t index = 0; best && index < count; index++) {
        const struct condition *condition = &study->plan->conditions[index];
        bool is_part = study->binding->keying.count > 1 && condition->relation == RELATION_EQUAL;
        struct sides sides;
        uint64_t most = 0;
        if (!sides_find(study, condition, &sides) ||
            (is_part && !rate_part(study, &best[index], condition->stated, &most)))
            return false;
        uint64_t at_first = most;
        for (const enum type *type = types; type < types + COUNT_OF(types); type++) {
            bool promising = false;
            if (may_have_type(condition, &sides, *type) && !scout_type(study, &sides, *type, &promising))
                return false;
            if (promising && (!try_type(mends, index, &sides, *type) ||
                              (is_part && most < study->preview->outcomes[OUTCOME_MISSED] &&
                               !rate_part(study, &best[index], (struct stated_type){true, *type}, &most))))
                return false;
        }
        changed += most > at_first;
    }
    struct trial trial;
    return best && (changed < 2 ||
                    mends_try(mends, &(struct change){.conditions = best, .condition_count = count}, &trial));
}

static bool seek_column(struct mends *mends, size_t index, enum side side)
{
    struct study *study = mends->study;
    const struct stream *stream = side == SIDE_INPUT ? &study->sample->input->stream : study->copy->model;
    struct condition *conditions = copy_conditions(study);
    struct change change = {.conditions = conditions, .condition_count = study->plan->condition_count};
    struct sides sides;
    struct comparand *other = &sides.of[side];
    size_t column;
    if (!conditions || !sides_find(study, &conditions[index], &sides) ||
        !scout_column(study, &sides, side, &column))
        return false;
    if (column == NO_COLUMN || !stream->schema.columns[column].name.length)
        return true;
    other->column = column;
    other->name = stream->schema.columns[column].name;
    *(side == SIDE_INPUT ? &conditions[index].record : &conditions[index].table) = other->name;
    for (int folds = 0; folds < 2; folds++) {
        struct trial trial;
        if (folds)
            conditions[index].stated = (struct stated_type){true, TYPE_NOCASE};
        if (!trial_run(study, &change, &trial) ||
            (!trial.bad_values && !offer(mends, &change, &trial, &sides)))
            return false;
        if (trial.mend.gained == study->preview->outcomes[OUTCOME_MISSED])
            break;
    }
    return true;
}

static uint64_t worth(const struct offer *offer)
{
    return offer->mend.gained - offer->mend.lost;
}

/* Where most records match, or soon would, the columns are the right ones, and a better fit is chance. */
static bool columns_are_right(const struct mends *mends)
{
    const struct study *study = mends->study;
    uint64_t missed = study->preview->outcomes[OUTCOME_MISSED], most = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&mends->offers, struct offer); i++)
        most = MAX(most, worth(BUFFER_ITEMS(&mends->offers, struct offer) + i));
    return 2 * (missed - most) <= study->sample->count;
}

bool mends_seek(struct mends *mends)
{
    const struct plan *plan = mends->study->plan;
    bool ok = seek_types(mends), are_right = columns_are_right(mends);
    for (size_t index = 0; ok && !are_right && index < plan->condition_count; index++) {
        ok = plan->conditions[index].relation != RELATION_EQUAL ||
             (seek_column(mends, index, SIDE_TABLE) && seek_column(mends, index, SIDE_INPUT));
    }
    return ok;
}

static struct offer *take_best(const struct mends *mends)
{
    struct offer *best = NULL;
    for (size_t i = 0; i < BUFFER_COUNT(&mends->offers, struct offer); i++) {
        struct offer *other = BUFFER_ITEMS(&mends->offers, struct offer) + i;
        if (!other->told && (!best || worth(other) > worth(best) ||
                             (worth(other) == worth(best) && other->mend.conflicts < best->mend.conflicts)))
            best = other;
    }
    if (best)
        best->told = true;
    return best;
}

bool mends_choose(struct mends *mends)
{
    struct study *study = mends->study;
    struct preview *preview = study->preview;
    bool *mended = arena_array(&study->arena, study->sample->count, sizeof *mended, study->error);
    for (const struct offer *best;
         mended && preview->mend_count < MOST_LISTED && (best = take_best(mends));) {
        bool is_new = false;
        for (size_t i = 0; i < study->sample->count; i++) {
            bool gains = study->verdicts[i].outcome == OUTCOME_MISSED && verdict_matches(&best->verdicts[i]);
            is_new |= gains && !mended[i];
            mended[i] |= gains;
        }
        if (is_new)
            preview->mends[preview->mend_count++] = best->mend;
    }
    return mended != NULL;
}

void mends_release(struct mends *mends)
{
    buffer_release(&mends->offers);
}
