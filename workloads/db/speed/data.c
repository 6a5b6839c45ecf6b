#include "data.h"

#include <string.h>

struct speed_data speed_data_of(uint64_t size, uint64_t seed)
{
    return (struct speed_data){kt_mix(seed), (uint32_t)size * 500, (uint32_t)size * 100,
                               (uint32_t)size * 700};
}

static char *spell_group(char *end, uint32_t number, const char *unit)
{
    static const char *const small[] = {
        "",          "one ",     "two ",     "three ",     "four ",     "five ",    "six ",
        "seven ",    "eight ",   "nine ",    "ten ",       "eleven ",   "twelve ",  "thirteen ",
        "fourteen ", "fifteen ", "sixteen ", "seventeen ", "eighteen ", "nineteen "};
    static const char *const tens[] = {"",       "",       "twenty ",  "thirty ", "forty ",
                                       "fifty ", "sixty ", "seventy ", "eighty ", "ninety "};
    if (!number)
        return end;
    if (number >= 100)
        end = stpcpy(stpcpy(end, small[number / 100]), "hundred ");
    number %= 100;
    end = stpcpy(stpcpy(end, tens[number / 10]), small[number < 20 ? number : number % 10]);
    return stpcpy(end, unit);
}

size_t speed_spell(uint32_t number, char name[SPEED_NAME_BYTES])
{
    char *end = number ? name : stpcpy(name, "zero ");
    end = spell_group(end, number / 1000000, "million ");
    end = spell_group(end, number / 1000 % 1000, "thousand ");
    end = spell_group(end, number % 1000, "");
    *--end = '\0';
    return (size_t)(end - name);
}

/* Each step is a bijection on the next power of two. Repeating them until the result is in range
 * gives one on the range. */
uint32_t speed_permute(const struct speed_data *data, uint32_t number)
{
    int bits = 32 - __builtin_clz(data->rows);
    uint32_t mask = (UINT32_C(1) << bits) - 1, value = number - 1;
    do {
        for (int round = 0; round < 3; round++) {
            value = (value * 0x9e3779b1U + (uint32_t)(data->seed >> 16 * round)) & mask;
            value ^= value >> bits / 2;
        }
    } while (value >= data->rows);
    return value + 1;
}

static uint32_t draw(const struct speed_data *data, unsigned stream, uint32_t query, uint32_t limit)
{
    struct kt_random random = {data->seed + ((uint64_t)stream << 32) + query};
    return (uint32_t)kt_random_below(&random, limit);
}

uint32_t speed_pick(const struct speed_data *data, unsigned phase, uint32_t query)
{
    return 1 + draw(data, phase, query, data->rows);
}

struct speed_range speed_range_of(const struct speed_data *data, unsigned phase, uint32_t query)
{
    uint32_t low = speed_pick(data, phase, query);
    return (struct speed_range){low, low + data->rows / 5000 + query % 10};
}

uint32_t speed_pattern_of(const struct speed_data *data, unsigned phase, uint32_t query)
{
    return 20 + draw(data, phase, query, 80);
}

uint32_t speed_key_of(const struct speed_data *data, uint32_t query)
{
    return 1 + draw(data, 0, query, data->keys);
}
