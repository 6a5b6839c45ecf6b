/* The in-memory store's transactions. */
#include "tests/support/test.h"

#include "workloads/db/broker/store.h"

static struct broker_transaction one, other;

static void put(struct broker_transaction *transaction, uint64_t key, int value)
{
    *(int *)broker_put(transaction, key, sizeof value) = value;
}

static int get(struct broker_transaction *transaction, uint64_t key)
{
    const int *row = broker_read(transaction, key);
    return row ? *row : -1;
}

static void open_store(void)
{
    one.store = other.store = broker_store_create(1);
    put(&one, 1, 10);
    put(&one, 2, 20);
    ck_assert(broker_commit(&one));
}

TEST(changes_are_private_until_the_commit)
{
    open_store();
    *(int *)broker_edit(&one, 1) += 1;
    broker_delete(&one, 2);
    ck_assert_int_eq(get(&one, 1), 11);
    ck_assert_int_eq(get(&one, 2), -1);
    ck_assert_int_eq(get(&other, 1) + get(&other, 2), 30);
    ck_assert(broker_commit(&other));
    ck_assert(broker_commit(&one));
    ck_assert_int_eq(get(&other, 1), 11);
    ck_assert_int_eq(get(&other, 2), -1);
    put(&other, 1, 99);
    ck_assert(broker_roll_back(&other));
    ck_assert_int_eq(get(&one, 1), 11);
    ck_assert(broker_commit(&one));
    broker_store_free(one.store);
}

enum anomaly { LOST_UPDATE, WRITE_SKEW, READ_SKEW, PHANTOM, REINSERTED, ANOMALIES };

TEST_EACH(a_commit_that_would_not_be_serialisable_is_refused, ANOMALIES)
{
    open_store();
    uint64_t contested = row == PHANTOM ? 3 : 1;
    get(&one, contested);
    if (row == REINSERTED) {
        broker_delete(&other, contested);
        ck_assert(broker_commit(&other));
    }
    put(&other, contested, 10);
    ck_assert(broker_commit(&other));
    if (row != READ_SKEW)
        put(&one, row == LOST_UPDATE ? 1 : 2, 0);
    ck_assert(!broker_commit(&one));
    ck_assert_int_eq(get(&one, 1) + get(&one, 2), 30);
    ck_assert(broker_commit(&one));
    broker_store_free(one.store);
}

static void add_up(void *sum, uint64_t key, const void *row)
{
    *(uint64_t *)sum += key * (uint64_t) * (const int *)row;
}

TEST(rows_that_share_a_bucket_stay_apart)
{
    uint64_t expected = 0, sum = 0;
    bool committed = true;
    one.store = broker_store_create(1);
    for (int key = 0; key < 3000; key++) {
        put(&one, key, key + 1);
        if (key % 3 == 2)
            broker_delete(&one, key - 2);
        if (key % 10 == 9)
            committed &= broker_commit(&one);
        expected += key % 3 ? (uint64_t)key * (key + 1) : 0;
    }
    broker_store_each(one.store, add_up, &sum);
    ck_assert(committed);
    ck_assert_uint_eq(sum, expected);
    broker_store_free(one.store);
}
