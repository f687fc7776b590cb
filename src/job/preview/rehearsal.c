#include "job/preview/rehearsal.h"

static bool note_changes(struct study *study, const struct dynamic *dynamic, size_t unclear)
{
    struct preview *preview = study->preview;
    const char *note =
        arena_print(&preview->arena, study->error,
                    "--dynamic would insert %s and update %s of these records%s. Nothing was saved.",
                    counted(dynamic->inserted).text, counted(dynamic->updated).text,
                    unclear ? ", but stops at a key with several rows" : "");
    preview->notes[preview->note_count++] = note;
    return note != NULL;
}

bool rehearse_changes(struct study *study, struct run *run, struct verdict *verdicts, size_t answered,
                      uint64_t *rescued)
{
    struct dynamic *dynamic = &run->steps->lookup.dynamic;
    size_t unclear = 0;
    struct dynamic_state state = {.forgiven = &unclear};
    struct matcher matcher = {0};
    struct batch batch = {.width = run->schema.count, .error = study->error};
    bool ok = sample_view(study->sample, 0, study->sample->count, &batch) &&
              matcher_begin(&matcher, study->binding, &batch) &&
              dynamic_apply(dynamic, &state, &batch, matcher.keys, matcher.answers, NULL) && !batch.failed;
    for (size_t i = 0; ok && i < batch.count; i++) {
        const struct row *row = matcher.answers[i];
        if (batch.records[i].fate != FATE_MAIN) {
            verdicts[i] = (struct verdict){.outcome = OUTCOME_BAD_VALUE};
            continue;
        }
        *rescued += row && verdicts[i].outcome == OUTCOME_MISSED;
        if (!row || i >= answered || row_role(row) != ROLE_CELLS)
            continue;
        struct text bytes = {(const char *)row, row_bound(row, dynamic->feeds.change_slot + 1)};
        ok = (verdicts[i].answer = (const struct row *)arena_copy(&study->arena, bytes, study->error));
    }
    buffer_release(&state.spare);
    matcher_release(&matcher);
    batch_release(&batch);
    return ok && note_changes(study, dynamic, unclear);
}
