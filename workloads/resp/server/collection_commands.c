/* Commands on sets, hashes and sorted sets. Each is a table of members. Only the lowest of a sorted
 * set is ever asked for, so a binary heap orders it. */
#include "call.h"

#include <ctype.h>
#include <ktoll/random.h>
#include <math.h>
#include <stdio.h>

enum { SCORE_BYTES = 32, LONGEST_SCORE_BYTES = 400 };

/* The value of a sorted set's member. */
struct rank {
    double score;
    size_t heap_index;
};

static struct resp_entry *put_member(struct call *call, struct resp_collection *collection,
                                     const struct resp_key *member, struct resp_bytes value)
{
    if (member->name.length > collection->longest_name_bytes)
        collection->longest_name_bytes = member->name.length;
    return resp_table_put_string(&collection->members, member, value, account_of(call));
}

static int say_added(struct call *call, const struct resp_collection *collection,
                     size_t count_before, bool complete)
{
    size_t count = collection->members.entry_count;
    remove_key_if(call, count == 0);
    return complete ? say_integer(call, count - count_before) : say(call, NO_MEMORY);
}

static int add_members(struct call *call, enum resp_kind kind)
{
    bool wrong, complete = true, valued = kind == RESP_HASH;
    struct resp_collection *collection = find_or_create_value(call, kind, &wrong);
    if (!collection)
        return say(call, wrong ? WRONG_TYPE : NO_MEMORY);
    size_t count_before = collection->members.entry_count;
    for (size_t i = 2; complete && i < call->count; i += valued ? 2 : 1) {
        struct resp_key member = key_at(call, i);
        complete =
            put_member(call, collection, &member, valued ? argument(call, i + 1) : resp_text(""));
    }
    return say_added(call, collection, count_before, complete);
}

int resp_sadd(struct call *call)
{
    return add_members(call, RESP_SET);
}

int resp_hset(struct call *call)
{
    if (call->count % 2)
        return say(call, "-ERR wrong number of arguments for 'hset' command\r\n");
    return add_members(call, RESP_HASH);
}

static struct rank *rank_of(struct resp_entry *member)
{
    return resp_entry_value(member);
}

static bool precedes(struct resp_entry *left, struct resp_entry *right)
{
    if (rank_of(left)->score != rank_of(right)->score)
        return rank_of(left)->score < rank_of(right)->score;
    struct resp_bytes left_name = resp_entry_name(left), right_name = resp_entry_name(right);
    bool shorter = left_name.length < right_name.length;
    int order =
        memcmp(left_name.data, right_name.data, shorter ? left_name.length : right_name.length);
    return order ? order < 0 : shorter;
}

static void place(struct resp_collection *set, struct resp_entry *member, size_t index)
{
    set->heap[index] = member;
    rank_of(member)->heap_index = index;
}

/* Fills the hole at this index, moving the member up or down to where it belongs. */
static void sift(struct resp_collection *set, struct resp_entry *member, size_t index)
{
    size_t count = set->members.entry_count;
    for (; index && precedes(member, set->heap[(index - 1) / 2]); index = (index - 1) / 2)
        place(set, set->heap[(index - 1) / 2], index);
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && precedes(set->heap[child + 1], set->heap[child]);
        if (!precedes(set->heap[child], member))
            break;
        place(set, set->heap[child], index);
    }
    place(set, member, index);
}

static bool make_heap_room(struct resp_collection *set, struct resp_account *account)
{
    const size_t slot_bytes = sizeof(struct resp_entry *);
    if (set->members.entry_count < set->heap_capacity)
        return true;
    size_t capacity = 2 * set->heap_capacity + 4;
    struct resp_entry **heap = resp_account_allocate(account, capacity * slot_bytes);
    if (!heap)
        return false;
    if (set->heap)
        memcpy(heap, set->heap, set->heap_capacity * slot_bytes);
    resp_account_free(account, set->heap, set->heap_capacity * slot_bytes);
    set->heap = heap;
    set->heap_capacity = capacity;
    return true;
}

static bool parse_score(struct resp_bytes text, double *score)
{
    char copy[LONGEST_SCORE_BYTES], *end;
    if (!text.length || text.length >= sizeof copy || isspace((unsigned char)text.data[0]))
        return false;
    *(char *)mempcpy(copy, text.data, text.length) = '\0';
    errno = 0;
    *score = strtod(copy, &end);
    bool out_of_range = errno == ERANGE && (isinf(*score) || *score == 0);
    return end == copy + text.length && !out_of_range && !isnan(*score);
}

static bool put_score(struct call *call, struct resp_collection *set, size_t index)
{
    struct rank rank = {.heap_index = set->members.entry_count};
    parse_score(argument(call, index), &rank.score);
    struct resp_key key = key_at(call, index + 1);
    struct resp_entry *member = resp_table_find(&set->members, &key);
    if (!member && make_heap_room(set, account_of(call)))
        member = put_member(call, set, &key, (struct resp_bytes){(const char *)&rank, sizeof rank});
    if (!member)
        return false;
    rank_of(member)->score = rank.score;
    sift(set, member, rank_of(member)->heap_index);
    return true;
}

int resp_zadd(struct call *call)
{
    if (call->count % 2)
        return say(call, BAD_SYNTAX);
    for (size_t i = 2; i < call->count; i += 2)
        if (!parse_score(argument(call, i), &(double){0}))
            return say(call, "-ERR value is not a valid float\r\n");
    bool wrong, complete = true;
    struct resp_collection *set = find_or_create_value(call, RESP_SORTED_SET, &wrong);
    if (!set)
        return say(call, wrong ? WRONG_TYPE : NO_MEMORY);
    size_t count_before = set->members.entry_count;
    for (size_t i = 2; complete && i < call->count; i += 2)
        complete = put_score(call, set, i);
    return say_added(call, set, count_before, complete);
}

static void remove_member(struct call *call, struct resp_collection *set, struct resp_entry *member)
{
    struct resp_key key = {.name = resp_entry_name(member), .hash = member->hash};
    resp_table_remove(&set->members, &key, account_of(call));
}

static int pop_any(struct call *call, struct resp_collection *set)
{
    uint64_t bits = kt_mix(call->key.hash + ++set->draws);
    struct resp_entry *member = resp_table_draw(&set->members, bits, account_of(call));
    if (resp_put_bulk(call->output, resp_entry_name(member)) != 0)
        return -1;
    remove_member(call, set, member);
    return 0;
}

static int pop_lowest(struct call *call, struct resp_collection *set)
{
    struct resp_entry *lowest = set->heap[0];
    char score[SCORE_BYTES];
    snprintf(score, sizeof score, "%.17g", rank_of(lowest)->score);
    if (resp_put_bulk(call->output, resp_entry_name(lowest)) != 0 ||
        resp_put_bulk(call->output, resp_text(score)) != 0)
        return -1;
    remove_member(call, set, lowest);
    if (set->members.entry_count)
        sift(set, set->heap[set->members.entry_count], 0);
    return 0;
}

static int pop_members(struct call *call, enum resp_kind kind)
{
    bool wrong, sorted = kind == RESP_SORTED_SET, in_array = sorted || call->count == 3;
    int64_t wanted = 1;
    if (call->count > 3 || !read_count(call, &wanted))
        return say(call, call->count > 3 ? BAD_SYNTAX : NOT_A_COUNT);
    struct resp_collection *set = find_value(call, kind, &wrong);
    if (!set)
        return say(call, wrong ? WRONG_TYPE : in_array ? "*0\r\n" : NIL);
    size_t count =
        (uint64_t)wanted < set->members.entry_count ? (size_t)wanted : set->members.entry_count;
    size_t member_bytes =
        set->longest_name_bytes + RESP_MAX_HEADER_BYTES + (sorted ? SCORE_BYTES : 0);
    if (count > RESP_MAX_REPLY_BYTES / member_bytes)
        return say(call, TOO_LARGE);
    int result =
        in_array ? resp_put_header(call->output, RESP_ARRAY, (int64_t)count * (sorted ? 2 : 1)) : 0;
    for (; count && result == 0; count--)
        result = sorted ? pop_lowest(call, set) : pop_any(call, set);
    remove_key_if(call, set->members.entry_count == 0);
    return result;
}

int resp_spop(struct call *call)
{
    return pop_members(call, RESP_SET);
}

int resp_zpopmin(struct call *call)
{
    return pop_members(call, RESP_SORTED_SET);
}
