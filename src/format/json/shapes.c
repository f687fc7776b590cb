#include "format/json/shapes.h"

#include "format/json/grammar.h"
#include "format/json/text.h"

enum {
    WINDOW = 16 << 10, /* its stops stay in the L1 cache */
    /* Past these, records are too varied for more learning to pay. */
    MOST_KEYS = 16 << 10,
    MOST_MOVES = 8 << 10,
    MOST_CHOICES = 32,
    MOST_EDGES = 32,
};

/* The start or the end of a watched value, somewhere in a joint. */
struct edge {
    uint32_t place;  /* in bytes, among a record's spans */
    uint32_t offset; /* from the joint's start */
};

struct move {
    uint64_t head[2], mask[2]; /* the joint's first bytes */
    uint32_t length;
    uint32_t stop_count;
    struct move *next; /* the first choice after the scalar that follows; NULL if the record ends */
    uint32_t edge_count;
    const struct edge *edges;
    struct move *other; /* the next choice */
    const char *joint;  /* NULL in a first choice that is still unknown */
};

static inline uint32_t *edge_in(struct span *spans, struct edge edge)
{
    return (uint32_t *)(void *)((char *)spans + edge.place);
}

/* No joint holds a NUL, so this ends at the chunk's end at the latest. */
static inline bool joint_fits(const struct move *move, const char *at)
{
    if (((word_load(at) & move->mask[0]) ^ move->head[0]) |
        ((word_load(at + 8) & move->mask[1]) ^ move->head[1]))
        return false;
    if (LIKELY(move->length <= sizeof move->head))
        return true;
    size_t last = move->length - sizeof(uint64_t);
    for (size_t done = sizeof move->head; done < last; done += sizeof(uint64_t)) {
        if (word_load(at + done) != word_load(move->joint + done))
            return false;
    }
    return word_load(at + last) == word_load(move->joint + last);
}

static void find_stops(struct shapes *shapes, const char *at)
{
    size_t start = (size_t)(at - shapes->chunk.data), stop = MIN(start + WINDOW, shapes->chunk.length);
    shapes->stop_count = shapes->kernels->find_string_stops(shapes->chunk.data, start, stop, shapes->stops);
    shapes->next_stop = 0;
}

const char *shapes_match(struct shapes *shapes, const char *start, struct span *spans)
{
    const char *data = shapes->chunk.data, *at = start;
    const uint32_t *stops = shapes->stops;
    size_t stop = MIN(shapes->next_stop, shapes->stop_count), stop_count = shapes->stop_count;
    while (stop < stop_count && data + stops[stop] < at)
        stop++;
    shapes->next_stop = stop;

    for (const struct move *move = shapes->seen.root->moves; move;) {
        const char *end = at + move->length;
        if (UNLIKELY(!joint_fits(move, at))) {
            move = move->other;
            continue;
        }
        if (move->next && *end == '"') {
            stop += move->stop_count + 2;
            if (UNLIKELY(stop > stop_count)) {
                find_stops(shapes, end);
                if ((stop = 2) > (stop_count = shapes->stop_count))
                    return NULL;
            }
            end = data + stops[stop - 1] + 1;
            if (UNLIKELY(end[-1] != '"'))
                return NULL;
        } else if (!move->next || (end = json_quick_word_end(end))) {
            stop += move->stop_count;
        } else { /* a longer joint may start like this one */
            move = move->other;
            continue;
        }

        for (size_t i = 0; i < move->edge_count; i++) {
            uint32_t *edge = edge_in(spans, move->edges[i]);
            if (UNLIKELY(*edge))
                return NULL;
            *edge = (uint32_t)(at - data) + move->edges[i].offset;
        }
        at = end;
        if (!(move = move->next)) {
            shapes->next_stop = stop;
            return at;
        }
    }
    return NULL;
}

struct learner {
    struct shapes *shapes;
    struct span *spans;
    size_t record;
    struct error *error;
    const char *at;
    const char *joint;  /* where the one that is being read starts */
    struct key *before; /* the scalar before it; NULL if its key is not kept */
    size_t edge_count;
    struct edge edges[MOST_EDGES];
    struct culprit culprit;
};

/* A key's first choice has its address before it is known, and until then fits nothing. */
static struct move *moves_after(struct shapes *shapes, struct key *key, struct error *error)
{
    if (!key->moves && (key->moves = arena_take(shapes->seen.arena, sizeof *key->moves, error)))
        *key->moves = (struct move){.head = {1}};
    return key->moves;
}

/* Learns the joint that ends here, before a scalar of the key `after`, or at the record's end if NULL. */
static bool learn_move(struct learner *learner, struct key *after)
{
    struct shapes *shapes = learner->shapes;
    struct arena *arena = shapes->seen.arena;
    struct text joint = text_between(learner->joint, learner->at);
    if (!learner->before || learner->edge_count > MOST_EDGES || shapes->move_count == MOST_MOVES ||
        joint.length > WINDOW || json_find_lone_surrogate(joint))
        return true;
    struct move *move = moves_after(shapes, learner->before, learner->error);
    for (size_t choices = 1; move && move->joint; move = move->other, choices++) {
        if (choices == MOST_CHOICES || text_equal((struct text){move->joint, move->length}, joint))
            return true;
        if (!move->other)
            move->other = arena_array(arena, 1, sizeof *move, learner->error);
    }
    struct edge *edges = arena_take(arena, learner->edge_count * sizeof *edges, learner->error);
    if (!move || !edges || (after && !moves_after(shapes, after, learner->error)))
        return false;

    *move = (struct move){
        .length = (uint32_t)joint.length,
        .next = after ? after->moves : NULL,
        .edge_count = (uint32_t)learner->edge_count,
        .edges = memcpy(edges, learner->edges, learner->edge_count * sizeof *edges),
        .joint = joint.data,
    };
    memcpy(move->head, joint.data, MIN(joint.length, sizeof move->head));
    memset(move->mask, 0xFF, MIN(joint.length, sizeof move->mask));
    for (size_t i = 0; i < joint.length; i += 1 + (joint.data[i] == '\\'))
        move->stop_count += joint.data[i] == '"' || (uint8_t)joint.data[i] < ' ';
    shapes->move_count++;
    return true;
}

static void note_edge(struct learner *learner, uint32_t *edge)
{
    *edge = (uint32_t)(learner->at - learner->shapes->chunk.data);
    if (learner->edge_count++ < MOST_EDGES)
        learner->edges[learner->edge_count - 1] = (struct edge){
            (uint32_t)((char *)edge - (char *)learner->spans), (uint32_t)(learner->at - learner->joint)};
}

static enum lesson blame(struct learner *learner, enum lesson lesson, const char *at, const struct key *key)
{
    learner->culprit = (struct culprit){at, key};
    return lesson;
}

struct key *shapes_add_key(struct shapes *shapes, struct key *parent, const struct text *name, size_t record,
                           struct error *error)
{
    struct key *key = keys_add(&shapes->seen, parent, name, error);
    if (!key)
        return NULL;
    key->first_record = record;
    key->watch = name && parent->watch ? keys_find_path(&shapes->watch->keys, parent->watch, *name) : NULL;
    return key;
}

static enum lesson learn_value(struct learner *learner, struct key *key);

/* Learns a member, or with no name an element. `parent` is NULL if its key is not kept. */
static enum lesson learn_child(struct learner *learner, struct key *parent, const struct text *name)
{
    struct keys *seen = &learner->shapes->seen;
    struct key *key = parent ? keys_find(seen, parent, name) : NULL;
    if (!key && parent && (parent->watch || seen->count < MOST_KEYS) &&
        !(key = shapes_add_key(learner->shapes, parent, name, learner->record, learner->error)))
        return LESSON_NO_MEMORY;
    enum lesson lesson = key ? shapes_judge_key(learner->shapes, key) : LESSON_LEARNT;
    if (lesson)
        return blame(learner, lesson, learner->at, key);
    if (!key || !key->watch)
        return learn_value(learner, key);

    struct span *span = &learner->spans[key->watch->number];
    const char *start = learner->at, *half;
    if (span->start && key->watch->role != KEY_SHOWN)
        return blame(learner, LESSON_TWICE, start, key);
    note_edge(learner, &span->start);
    lesson = learn_value(learner, key);
    note_edge(learner, &span->end);
    if (*start == '"' && key->watch->role == KEY_COLUMN && !lesson &&
        (half = json_find_lone_surrogate(text_between(start, learner->at))))
        return blame(learner, LESSON_SURROGATE, half, key);
    return lesson;
}

static enum lesson learn_value(struct learner *learner, struct key *key)
{
    enum lesson lesson = LESSON_LEARNT;
    if (*learner->at == '{') {
        for (struct text name; !lesson && json_next_key(&learner->at, &name);)
            lesson = json_unescape(&name, learner->shapes->seen.arena, learner->error)
                         ? learn_child(learner, key, &name)
                         : LESSON_NO_MEMORY;
    } else if (*learner->at == '[') {
        while (!lesson && *learner->at != ']' && *(learner->at = json_skip_space(learner->at + 1)) != ']') {
            lesson = learn_child(learner, key, NULL);
            learner->at = json_skip_space(learner->at);
        }
        learner->at++;
    } else {
        if (key && !learn_move(learner, key))
            return LESSON_NO_MEMORY;
        learner->joint = learner->at = json_value_end(learner->at);
        learner->before = key;
        learner->edge_count = 0;
    }
    return lesson;
}

enum lesson shapes_learn(struct shapes *shapes, const char *start, size_t record, struct span *spans,
                         struct culprit *culprit, struct error *error)
{
    struct learner learner = {shapes, spans, record, error, start, start, .before = shapes->seen.root};
    enum lesson lesson = learn_value(&learner, shapes->seen.root);
    *culprit = learner.culprit;
    shapes->lesson_count++;
    return lesson || learn_move(&learner, NULL) ? lesson : LESSON_NO_MEMORY;
}

bool shapes_init(struct shapes *shapes, const struct kernels *kernels, const struct watch *watch,
                 struct text chunk, struct arena *arena, struct error *error)
{
    *shapes = (struct shapes){.kernels = kernels, .watch = watch, .chunk = chunk};
    shapes->stops = arena_take(arena, (MIN(chunk.length, WINDOW) + 64) * sizeof *shapes->stops, error);
    shapes->recent = arena_array(arena, 1 << RECENT_KEY_BITS, sizeof *shapes->recent, error);
    if (!shapes->stops || !shapes->recent || !keys_init(&shapes->seen, arena, error))
        return false;
    shapes->seen.root->watch = watch->keys.root;
    return true;
}
